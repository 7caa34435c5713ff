"""A yt-dlp plugin for a site on loopback. The last part of an address chooses which real site it behaves like."""

from yt_dlp.extractor.common import InfoExtractor
from yt_dlp.utils import ExtractorError


class LoopbackIE(InfoExtractor):
    _VALID_URL = r"(?P<site>http://127\.0\.0\.1:\d+)/like/(?P<id>\w+)"

    def _get_subtitles(self, site):
        return {"en": [{"url": f"{site}/speech.vtt"}]}

    def _real_extract(self, url):
        site, name = self._match_valid_url(url).group("site", "id")
        if name == "youtube":
            raise ExtractorError(
                "Video unavailable. The current session has been rate-limited by YouTube for up to an hour.",
                expected=True,
            )
        if name == "zoom":
            passcode = self.get_param("videopassword")
            if not passcode:
                raise ExtractorError("Protected by a passcode, use the --video-password option", expected=True)
            if passcode != "-open sesame":
                raise ExtractorError("Wrong passcode", expected=True)
        chapters = {"chapter": [{"url": f"{site}/chapters.vtt"}]}
        subtitles = {
            "loom": self.extract_subtitles(site),
            "zoom": {**chapters, "transcript": [{"url": f"{site}/speech.vtt"}]},
            "chapters": chapters,
        }
        return {"id": name, "title": name, "url": f"{site}/demo.mp4", "subtitles": subtitles[name]}
