//! A session as one web page, which works from disk and can load nothing from the network.

use std::path::Path;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::report::{documents, outline, trouble};
use crate::store::session::KeptFrame;
use crate::store::sessions::Stored;
use crate::story::Story;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("viewer.css");
const SCRIPT: &str = include_str!("viewer.js");

/// `lack` says why the source cannot be played, if it cannot.
pub fn page(stored: &Stored, lack: Option<&str>) -> Result<String> {
    let (session, source) = (&stored.session, &stored.session.about.source);
    let address = |path: &Path| Url::from_file_path(path).ok().map(String::from);
    let frame =
        |frame: &KeptFrame| json!({"time": frame.time, "source": frame.source, "url": address(&stored.path_of(frame))});
    // Browsers disagree about the clock of a file that begins in the middle of a video.
    let lack = lack.or(source.part.map(|_| "Only a part of the video was downloaded"));
    let name = Path::new(&source.path).file_name().unwrap_or_default().to_string_lossy();
    let story = Story::new(&session.text, session.about.range);
    let data = json!({
        "title": source.title.as_deref().unwrap_or(&name),
        "video": address(Path::new(&source.path)).filter(|_| lack.is_none()),
        "lack": lack,
        "size": [source.width, source.height],
        "fps": source.fps,
        "range": session.about.range,
        "frames": session.frames.iter().map(frame).collect::<Vec<_>>(),
        "events": session.events,
        "text": session.text,
        "speech": session.speech.segments,
        "outline": outline::json(stored, &story),
        "trouble": trouble::json(stored, &story),
        "documents": documents::json(&story.documents()),
    });
    // With no `<` in it, nothing from a video can end the element that holds it.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let page = PAGE.replace("{hash}", &STANDARD.encode(Sha256::digest(SCRIPT)));
    Ok(page.replace("/* style */", STYLE).replace("/* script */", SCRIPT).replacen("/* data */", &data, 1))
}
