//! Who may ask: the checks of `Host`, `Origin` and the token.

use super::Server;
use super::job::Failure;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use normwerk::{Error, Result};
use std::net::IpAddr;
use std::sync::Arc;
use subtle::ConstantTimeEq;

/// The page loads nothing from elsewhere, runs no inline script, and is shown in no frame.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Access {
    /// The names that the user allowed. A proxy may send one as `Origin` with another `Host`.
    names: Vec<String>,
    /// What the server listens on.
    host: String,
    token: Option<String>,
}

fn header_of(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Access {
    pub fn new(names: Vec<String>, host: &str, token: Option<String>) -> Result<Self> {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~+=".contains(&byte);
        if token.as_ref().is_some_and(|token| token.is_empty() || !token.bytes().all(plain)) {
            return Err(Error::Unsupported(
                "the token must be one or more of A-Z, a-z, 0-9 and -._~+=".into(),
            ));
        }
        let bare = |name: &String| name.parse::<Authority>().is_ok_and(|it| it.host() == name);
        if let Some(name) = names.iter().find(|name| !bare(name)) {
            return Err(Error::Unsupported(format!(
                "--allow-host takes a name without scheme or port, not `{name}`"
            )));
        }
        Ok(Self { names, host: host.into(), token })
    }

    fn allows(&self, name: &str) -> bool {
        self.names.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
    }

    /// Keeps other sites' pages out: by `Origin`, and by `Host` if their name points here.
    fn check_site(&self, request: &Request) -> Result<(), Failure> {
        let own = |host: &Authority| {
            let name = host.host();
            name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || ["localhost", &self.host].iter().any(|own| own.eq_ignore_ascii_case(name))
                || self.allows(name)
        };
        let refuse = |header: &str| {
            let problem = format!("this {header} is not allowed; name it with --allow-host");
            Failure::new(StatusCode::FORBIDDEN, problem)
        };
        let host = header_of(request, header::HOST).and_then(|host| host.parse().ok());
        let host = host.filter(own).ok_or_else(|| refuse("Host"))?;
        let Some(origin) = header_of(request, header::ORIGIN) else { return Ok(()) };
        match origin.parse::<Uri>().ok().and_then(|origin| origin.into_parts().authority) {
            Some(origin) if origin == host || self.allows(origin.host()) => Ok(()),
            _ => Err(refuse("Origin")),
        }
    }

    /// The token is in the header, or in the path for a client that takes only a URL.
    pub(super) fn check_token(&self, request: &Request) -> Result<(), Failure> {
        let Some(token) = &self.token else { return Ok(()) };
        let in_header = header_of(request, header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, given)| given.trim());
        let in_path = request.uri().path().strip_prefix("/token/");
        let in_path = in_path.and_then(|rest| rest.split('/').next());
        let right = |given: &str| given.as_bytes().ct_eq(token.as_bytes()).into();
        match in_header.into_iter().chain(in_path).any(right) {
            true => Ok(()),
            false => Err(Failure::new(StatusCode::UNAUTHORIZED, "the token is missing or wrong")),
        }
    }
}

/// Stands before every route.
pub async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let mut response = match server.access.check_site(&request) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
