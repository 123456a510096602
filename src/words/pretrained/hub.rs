//! A checkpoint's files from the Hugging Face hub, through the cache that its other clients use.
//!
//! That cache has a folder for each model. `refs/main` names a commit, and `snapshots/COMMIT` holds
//! the files.

use crate::files::Replace;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::error::Error;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

/// How long the hub may be silent. A mirror fetches a whole file first.
const PATIENCE: Duration = Duration::from_secs(300);

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> Option<PathBuf> {
    let caches = variable("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = caches.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches?.join("huggingface")))
}

#[allow(deprecated, reason = "rustls' other provider is a large C library, and slows every build")]
fn get(path: &str) -> Result<ureq::Body, ureq::Error> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let mut request = ureq::get(format!("{}/{path}", endpoint.trim_end_matches('/')));
    let token =
        variable("HF_TOKEN").or_else(|| std::fs::read_to_string(home()?.join("token")).ok());
    if let Some(token) = token {
        request = request.header("Authorization", format!("Bearer {}", token.trim()));
    }
    let config = request.config().tls_config(tls.build());
    let config = config.timeout_connect(Some(PATIENCE / 10)).timeout_per_read(Some(PATIENCE));
    Ok(config.redirect_auth_headers(RedirectAuthHeaders::SameHost).build().call()?.into_body())
}

/// The file appears only once it is whole.
fn save(path: &Path, mut content: impl Read) -> Result<(), Box<dyn Error>> {
    std::fs::create_dir_all(path.parent().expect("it is in the cache"))?;
    Ok(Replace::Anything.write_with(path, |file| std::io::copy(&mut content, file).map(drop))?)
}

/// A commit becomes a part of a path, so it may be nothing but a hash.
fn as_commit(text: &str) -> Option<String> {
    let text = text.trim();
    (text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.into())
}

fn download(
    name: &str,
    file: &str,
    folder: &Path,
    commit: Option<String>,
) -> Result<PathBuf, Box<dyn Error>> {
    let commit = match commit {
        Some(commit) => commit,
        None => {
            let facts = get(&format!("api/models/{name}/revision/main"))?.read_to_vec()?;
            let facts: serde_json::Value = serde_json::from_slice(&facts)?;
            let commit =
                facts["sha"].as_str().and_then(as_commit).ok_or("the hub names no commit")?;
            save(&folder.join("refs/main"), commit.as_bytes())?;
            commit
        }
    };
    let body = get(&format!("{name}/resolve/{commit}/{file}"))?;
    // It is drawn on standard error, if that is a terminal.
    let style =
        ProgressStyle::with_template("downloading {prefix} {bar:30} {bytes} of {total_bytes}")?;
    let bar = ProgressBar::new(body.content_length().unwrap_or(0)).with_style(style);
    let bar = bar.with_prefix(name.to_string()).with_finish(ProgressFinish::AndClear);
    let path = folder.join("snapshots").join(commit).join(file);
    save(&path, bar.wrap_read(body.into_reader()))?;
    Ok(path)
}

/// Where the cache has a file of the checkpoint. The hub is asked only if it has none yet.
pub fn fetch(name: &str, file: &str) -> Result<PathBuf, String> {
    let cache = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(home()?.join("hub")));
    let folder = cache.ok_or("there is no home folder for its cache, and HF_HOME is not set")?;
    let folder = folder.join(format!("models--{}", name.replace('/', "--")));
    let commit =
        std::fs::read_to_string(folder.join("refs/main")).ok().and_then(|it| as_commit(&it));
    let cached = commit.as_ref().map(|commit| folder.join("snapshots").join(commit).join(file));
    if let Some(path) = cached.filter(|path| path.is_file()) {
        return Ok(path);
    }
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if ["1", "on", "yes", "true"].contains(&offline.as_str()) {
        return Err("it is not in the cache, and HF_HUB_OFFLINE is set".into());
    }
    download(name, file, &folder, commit).map_err(|error| match error.downcast_ref() {
        // Without a token, the hub won't tell a private model from one that doesn't exist.
        Some(ureq::Error::StatusCode(401 | 404)) => {
            format!("the hub has no {file} under that name")
        }
        _ => format!("the download failed ({error})"),
    })
}
