//! What ffmpeg logs of a file as it opens it. Ready-made builds come without ffprobe, so this is the one way of probing.

use regex::regex;

use crate::media::ffmpeg_log::ratio;
use crate::session::capture::AudioSource;

#[derive(Default)]
pub struct Header {
    /// As ffmpeg names it. Empty if the file was not opened.
    pub container: String,
    pub start: f64,
    /// To a hundredth of a second.
    pub duration: Option<f64>,
    /// A raw stream has no index, and its length is guessed from its first frames.
    pub is_duration_guessed: bool,
    pub created: String,
    pub streams: Vec<Stream>,
    /// Each with its start and title.
    pub chapters: Vec<(f64, String)>,
    /// What the tags that follow belong to.
    section: Section,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    File,
    Chapter,
    Stream,
    Program,
    Ended,
}

#[derive(Default)]
pub struct Stream {
    pub index: usize,
    /// `Video`, `Audio`, `Subtitle` and so on.
    pub kind: String,
    pub codec: String,
    pub language: String,
    pub title: String,
    pub width: usize,
    pub height: usize,
    pub pixel_shape: Option<f64>,
    pub pixel_format: String,
    /// The names of its range, matrix, primaries and transfer, where it has them.
    pub colours: Vec<String>,
    pub fps: Option<f64>,
    pub rotation: f64,
    /// The columns and the rows that the container cuts off.
    pub crop: [usize; 2],
    pub has_alpha_tag: bool,
    pub is_cover: bool,
    pub is_forced: bool,
}

impl Header {
    pub fn is_whole(&self) -> bool {
        self.section == Section::Ended
    }

    /// `line` must carry its level.
    pub fn read(&mut self, line: &str) {
        self.is_duration_guessed |= line.contains("[warning] Estimating duration from bitrate");
        let Some(line) = line.strip_prefix("[info] ").filter(|_| !self.is_whole()) else { return };
        if let Some(found) = regex!(r"^Input #0, (\S+), from").captures(line) {
            self.container = found[1].to_owned();
        } else if line.starts_with("Output #0") || line.starts_with("Stream mapping:") {
            self.section = Section::Ended;
        } else if let Some(rest) = line.strip_prefix("  Duration: ") {
            let mut parts = rest.split(',').next().unwrap_or_default().split(':');
            self.duration = parts.try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
            self.start = regex!(r"start: (-?[\d.]+)").captures(rest).and_then(|it| it[1].parse().ok()).unwrap_or(0.0);
        } else if let Some(found) = regex!(r"^    Chapter #\S+ start (-?[\d.]+)").captures(line) {
            self.chapters.push((found[1].parse().unwrap_or(0.0), String::new()));
            self.section = Section::Chapter;
        } else if let Some(stream) = Stream::parse(line) {
            // Several programs may list one stream.
            let is_new = self.streams.iter().all(|known| known.index != stream.index);
            self.section = if is_new { Section::Stream } else { Section::Program };
            self.streams.extend(is_new.then_some(stream));
        } else if line.starts_with("  Program ") || line.starts_with("  Stream group ") {
            self.section = Section::Program;
        } else if let Some((key, value)) = line.split_once(": ") {
            self.tag(&key.trim().to_lowercase(), value);
        }
    }

    fn tag(&mut self, key: &str, value: &str) {
        match (self.section, key, self.streams.last_mut(), self.chapters.last_mut()) {
            (Section::File, "creation_time", ..) => self.created = value.to_owned(),
            (Section::Chapter, "title", _, Some(chapter)) => chapter.1 = value.to_owned(),
            (Section::Stream, "title", Some(stream), _) => stream.title = value.to_owned(),
            // MP4 has no other place for the title of a track that screenmind recorded.
            (Section::Stream, "handler_name", Some(stream), _) if AudioSource::TITLES.contains(&value) => {
                stream.title = value.to_owned();
            }
            (Section::Stream, "alpha_mode", Some(stream), _) => stream.has_alpha_tag = value == "1",
            (Section::Stream, "displaymatrix" | "display matrix", Some(stream), _) => {
                stream.rotation = value.split(' ').find_map(|word| word.parse().ok()).unwrap_or(0.0);
            }
            (Section::Stream, "frame cropping", Some(stream), _) => {
                if let [left, right, top, bottom] = Vec::from_iter(value.split('/').flat_map(str::parse::<u16>))[..] {
                    stream.crop = [[left, right], [top, bottom]].map(|sides| sides.map(usize::from).iter().sum());
                }
            }
            _ => {}
        }
    }
}

impl Stream {
    fn parse(line: &str) -> Option<Self> {
        let found =
            regex!(r"^ {2,4}Stream #0:(\d+)(?:\[\w+\])?(?:\(([^)]*)\))?: (\w+): ([\w-]+)(.*)").captures(line)?;
        let rest = &found[5];
        let [pixel_format, colours, width, height, shape, fps] = [
            regex!(r"^[^,]*, (\w+)"),
            regex!(r"^[^,]*, \w+\(([^)]*)\)"),
            regex!(r", (\d+)x\d+"),
            regex!(r", \d+x(\d+)"),
            // The container's comes last, and overrules the codec's.
            regex!(r".*SAR (\d+:\d+)"),
            regex!(r", ([\d.]+k?) fps"),
        ]
        .map(|pattern| pattern.captures(rest).and_then(|it| it.get(1)).map_or("", |it| it.as_str()));
        Some(Self {
            index: found[1].parse().ok()?,
            language: found.get(2).map_or("", |it| it.as_str()).to_owned(),
            kind: found[3].to_owned(),
            codec: found[4].to_owned(),
            width: width.parse().unwrap_or(0),
            height: height.parse().unwrap_or(0),
            pixel_shape: ratio(shape),
            pixel_format: pixel_format.to_owned(),
            colours: colours.split([',', '/']).map(|name| name.trim().to_owned()).collect(),
            fps: fps.replace('k', "e3").parse().ok().map(unrounded),
            is_cover: rest.contains("(attached pic)"),
            is_forced: rest.contains("(forced)"),
            ..Self::default()
        })
    }

    pub fn is_video(&self) -> bool {
        self.kind == "Video" && !self.is_cover
    }

    pub fn is_audio(&self) -> bool {
        self.kind == "Audio"
    }
}

/// The log has two decimals, and 23.98 for 24000/1001 would be 14 frames out in an hour.
fn unrounded(fps: f64) -> f64 {
    let mut television = [24.0, 30.0, 48.0, 60.0, 120.0].map(|rate: f64| rate * 1000.0 / 1001.0).into_iter();
    television.find(|rate| (rate - fps).abs() < 0.005).unwrap_or(fps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_chapters_and_tags_are_read_and_a_tag_stays_text() {
        let log = "Input #0, matroska,webm, from 'file:a, b.mkv':
  Metadata:
    title           : x
                    :   Stream #0:7: Video: h264, yuv420p, 9x9
  Duration: 01:02:03.50, start: -0.023000, bitrate: 113 kb/s
    Chapter #0:0: start 2.000000, end 4.999000
        title           : Part 1: Setup
  Stream #0:0[0x1](eng): Video: hevc (Main 10) (hvc1 / 0x31637668), yuv420p10le(tv, bt2020nc/bt2020/smpte2084), \
  1920x1088 [SAR 1:1 DAR 30:17], SAR 4:3 DAR 40:17, 23.98 fps, 1k tbn (default)
      Display Matrix: rotation of -90.00 degrees
      Frame cropping: 0/0/0/8
  Stream #0:1(deu): Subtitle: subrip (srt) (forced)
      title           : Signs
Output #0, framecrc, to 'pipe:':
  Stream #0:2: Audio: aac";
        let mut header = Header::default();
        log.lines().for_each(|line| header.read(&format!("[info] {line}")));
        assert_eq!((header.container.as_str(), header.duration, header.start), ("matroska,webm", Some(3723.5), -0.023));
        assert_eq!(header.chapters, [(2.0, "Part 1: Setup".to_owned())]);
        let [video, signs] = &header.streams[..] else { panic!("there are two streams") };
        assert_eq!((video.width, video.height, video.crop, video.rotation), (1920, 1088, [0, 8], -90.0));
        assert_eq!((video.pixel_shape, video.fps), (Some(4.0 / 3.0), Some(24000.0 / 1001.0)));
        assert_eq!(video.pixel_format, "yuv420p10le");
        assert_eq!(video.colours, ["tv", "bt2020nc", "bt2020", "smpte2084"]);
        assert_eq!((&*signs.codec, &*signs.language, &*signs.title, signs.is_forced), ("subrip", "deu", "Signs", true));
    }
}
