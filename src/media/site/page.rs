//! What a site says of a video, kept with its download and its sessions.

use serde_json::Value;
use url::Url;

use crate::base::language::{Language, choose};
use crate::session::source::{CaptionTrack, Chapter, Page};

/// Sites also offer chat, chapter titles and thumbnails as caption tracks.
fn is_speech(key: &str) -> bool {
    let others = ["chat", "danmaku", "comment", "chapter", "thumbnail", "storyboard", "metadata", "description"];
    !others.iter().any(|other| key.to_lowercase().contains(other))
}

impl Page {
    pub fn from_info(info: &Value) -> Self {
        let text = |key: &str| info[key].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
        let chapter = |chapter: &Value| {
            Some(Chapter { start: chapter["start_time"].as_f64()?, title: chapter["title"].as_str()?.to_owned() })
        };
        let tracks = |key: &str, is_automatic: bool| -> Vec<CaptionTrack> {
            let is_readable = |formats: &Value| {
                formats.as_array().into_iter().flatten().any(|format| format["ext"] == "vtt" || format["ext"] == "srt")
            };
            let all = info[key].as_object().into_iter().flatten().filter(|(key, _)| is_speech(key));
            all.map(|(key, formats)| CaptionTrack { key: key.clone(), is_automatic, is_readable: is_readable(formats) })
                .collect()
        };
        // YouTube offers machine translations into every language. It marks the true one, or one for each dub.
        let mut automatic = tracks("automatic_captions", true);
        if automatic.iter().any(|track| track.key.ends_with("-orig")) {
            automatic.retain(|track| track.key.ends_with("-orig"));
        }
        let language = text("language")
            .or_else(|| automatic.first().filter(|_| automatic.len() == 1).map(|track| track.key.clone()));
        if automatic.len() > 1 {
            let spoken = language.as_deref().and_then(|language| language.parse::<Language>().ok());
            automatic.retain(|track| spoken.is_some() && track.key.parse().ok() == spoken);
        }
        Self {
            url: text("webpage_url").or(text("original_url")).unwrap_or_default(),
            site: text("extractor_key").unwrap_or_default(),
            title: text("title").unwrap_or_default(),
            uploader: text("uploader").or(text("channel")),
            description: text("description"),
            duration: info["duration"].as_f64(),
            chapters: info["chapters"].as_array().into_iter().flatten().filter_map(chapter).collect(),
            language,
            captions: [tracks("subtitles", false), automatic].concat(),
        }
    }

    /// The tracks worth trying, best first: one that a person wrote, then an automatic one.
    pub fn captions_for<'a>(&'a self, asked: Option<&Language>) -> Vec<(Option<Language>, &'a CaptionTrack)> {
        let spoken = self.language.as_deref().and_then(|language| language.parse().ok());
        let best = |is_automatic: bool| {
            let is_wanted = |track: &&CaptionTrack| track.is_automatic == is_automatic && is_speech(&track.key);
            let mut tracks: Vec<&CaptionTrack> = self.captions.iter().filter(is_wanted).collect();
            // Zoom's transcript names the speakers, and its live captions do not.
            tracks.sort_by_key(|track| track.key != "transcript");
            // Bilibili's generated tracks are named `ai-zh`.
            let labelled = |track: &'a CaptionTrack| (track.key.trim_start_matches("ai-").parse().ok(), track);
            choose(tracks.into_iter().map(labelled).collect(), asked, spoken.as_ref())
        };
        [false, true].into_iter().filter_map(best).collect()
    }

    /// The address that opens the video at a moment, where the site has one.
    pub fn link_at(&self, seconds: &str) -> Option<String> {
        let mut url = Url::parse(&self.url).ok()?;
        let others: Vec<(String, String)> = url.query_pairs().into_owned().filter(|(name, _)| name != "t").collect();
        let is_plain_file =
            [".mp4", ".webm", ".mov", ".m4v", ".mp3", ".ogg"].iter().any(|ending| url.path().ends_with(ending));
        let (is_in_query, unit) = match self.site.as_str() {
            "Youtube" | "TwitchVod" => (true, "s"),
            "Loom" | "BiliBili" | "Twitter" => (true, ""),
            "Vimeo" => (false, "s"),
            _ if is_plain_file => (false, ""),
            _ => return None,
        };
        if is_in_query {
            url.query_pairs_mut().clear().extend_pairs(others).append_pair("t", &format!("{seconds}{unit}"));
        } else {
            url.set_fragment(Some(&format!("t={seconds}{unit}")));
        }
        Some(url.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn offered(info: &Value, asked: Option<&str>) -> Vec<String> {
        let asked = asked.map(|language| language.parse().unwrap());
        Page::from_info(info).captions_for(asked.as_ref()).iter().map(|(_, track)| track.key.clone()).collect()
    }

    #[test]
    fn automatic_captions_are_never_a_machine_translation() {
        let marked = json!({"automatic_captions": {"en": [], "pt": [], "pt-orig": []}, "subtitles": {"live_chat": []}});
        assert_eq!(offered(&marked, None), ["pt-orig"]);
        assert_eq!(offered(&marked, Some("en")), [""; 0]);
        assert_eq!(offered(&json!({"automatic_captions": {"en": [], "pt": []}}), None), [""; 0]);
        assert_eq!(
            offered(&json!({"language": "pt-BR", "automatic_captions": {"en-orig": [], "pt-orig": []}}), None),
            ["pt-orig"]
        );
    }

    #[test]
    fn written_captions_come_first_and_in_the_language_spoken() {
        let info =
            json!({"automatic_captions": {"en": [], "pt-orig": []}, "subtitles": {"de": [], "en": [], "pt-BR": []}});
        assert_eq!(offered(&info, None), ["pt-BR", "pt-orig"]);
        assert_eq!(offered(&info, Some("German")), ["de"]);
    }

    #[test]
    fn chapter_titles_are_not_speech() {
        assert_eq!(offered(&json!({"subtitles": {"cc": [], "chapter": [], "transcript": []}}), None), ["transcript"]);
        assert_eq!(offered(&json!({"subtitles": {"chapter": []}}), None), [""; 0]);
    }

    #[test]
    fn links_open_a_moment_only_where_the_site_can() {
        let link =
            |site: &str, url: &str| Page::from_info(&json!({"extractor_key": site, "webpage_url": url})).link_at("90");
        assert_eq!(
            link("Youtube", "https://www.youtube.com/watch?v=abc&t=5").unwrap(),
            "https://www.youtube.com/watch?v=abc&t=90s"
        );
        assert_eq!(link("Vimeo", "https://vimeo.com/1").unwrap(), "https://vimeo.com/1#t=90s");
        assert_eq!(link("TikTok", "https://www.tiktok.com/@a/video/1"), None);
    }
}
