//! From a request to its answer: limits, a thread to work on, and JSON in and out.

use super::{Route, Server};
use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use normwerk::Segment;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

const MIB: usize = 1 << 20;
/// A request takes a slot, and one more for each MiB that it may have.
pub const SLOTS: usize = 512;
const MAX_BODY: usize = 64 * MIB;
const MAX_TEXT: usize = 4 * MIB;
const UPLOAD_TIME: Duration = Duration::from_secs(60);

pub type Answer = Result<Response, Failure>;

/// A refusal, sent as `{"error": message}`.
#[derive(Debug)]
pub struct Failure {
    status: StatusCode,
    message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }
}

impl From<normwerk::Error> for Failure {
    fn from(error: normwerk::Error) -> Self {
        Self::bad(error.render(crate::flags::flag))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = json(&serde_json::json!({"error": self.message}));
        *response.status_mut() = self.status;
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

pub fn json(value: &impl Serialize) -> Response {
    let body = serde_json::to_vec(value).expect("plain data");
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
        .map_err(|error| Failure::bad(format!("the body is not the expected JSON: {error}")))
}

/// Collects the segments of a request, up to the limit. Each segment and each given unit counts a
/// few bytes more, so that empty ones reach it too.
pub fn limited(
    segments: impl Iterator<Item = normwerk::Result<Segment>>,
) -> Result<Vec<Segment>, Failure> {
    let mut bytes = 0;
    let count = |segment: normwerk::Result<Segment>| {
        let segment = segment?;
        bytes += 8 + segment.text.len() + segment.units.as_ref().map_or(0, Vec::len);
        (bytes <= MAX_TEXT).then_some(segment).ok_or_else(|| {
            let problem = "the text is longer than the limit of 4 MiB; send it in parts, \
                or use `normwerk normalize`";
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, problem)
        })
    };
    segments.map(count).collect()
}

/// A route that needs the token, and whose work on the body may take long.
pub fn job(method: MethodFilter, work: fn(&Server, &[u8]) -> Answer) -> Route {
    on(method, async move |State(server): State<Arc<Server>>, request: Request| -> Answer {
        server.access.check_token(&request)?;
        let too_large = || {
            let problem = "the request is broken off, or larger than the limit of 64 MiB";
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, problem)
        };
        let size = request.body().size_hint().upper().unwrap_or(MAX_BODY as u64);
        if size > MAX_BODY as u64 {
            return Err(too_large());
        }
        let slots = server.slots.clone().try_acquire_many_owned(1 + size as u32 / MIB as u32);
        let slots = slots.map_err(|_| {
            Failure::new(StatusCode::TOO_MANY_REQUESTS, "too many requests at once; try again")
        })?;
        let body = axum::body::to_bytes(request.into_body(), MAX_BODY);
        let body = tokio::time::timeout(UPLOAD_TIME, body)
            .await
            .map_err(|_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the body took over a minute"))?
            .map_err(|_| too_large())?;
        // Work is not begun for a client that has left. Once begun, it keeps its slots to its end.
        let (answer, done) = tokio::sync::oneshot::channel();
        tokio::task::spawn_blocking(move || {
            if !answer.is_closed() {
                let _ = answer.send((work(&server, &body), slots).0);
            }
        });
        done.await.map_err(|error| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, error))?
    })
}
