//! Draws screens and encodes them as video.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::{Rgb, RgbImage};

pub const WHITE: u32 = 0xffffff;
pub const BLACK: u32 = 0x000000;
pub const DARK: u32 = 0x1d1f21;
pub const RED: u32 = 0xcf222e;
pub const H264: &str = "-c:v libx264 -preset veryfast -crf 23 -pix_fmt yuv420p";

#[derive(Clone)]
pub struct Screen(RgbImage);

fn rgb(colour: u32) -> Rgb<u8> {
    let [_, red, green, blue] = colour.to_be_bytes();
    Rgb([red, green, blue])
}

impl Screen {
    pub fn new(colour: u32) -> Self {
        Self::sized(640, 360, colour)
    }

    pub fn sized(width: u32, height: u32, colour: u32) -> Self {
        Self(RgbImage::from_pixel(width, height, rgb(colour)))
    }

    /// A white screen with one line.
    pub fn saying(text: &str) -> Self {
        Self::new(WHITE).text(40, 60, 22.0, BLACK, text)
    }

    /// A dark screen with fixed-width lines.
    pub fn terminal<T: AsRef<str>>(lines: &[T]) -> Self {
        lines
            .iter()
            .zip(0..)
            .fold(Self::new(DARK), |screen, (line, row)| screen.code(12, 24 + 24 * row, 17.0, 0xe6e6e6, line.as_ref()))
    }

    pub fn rect(mut self, [x, y, width, height]: [u32; 4], colour: u32) -> Self {
        for (x, y) in (y..y + height).flat_map(|y| (x..x + width).map(move |x| (x, y))) {
            self.0.put_pixel(x, y, rgb(colour));
        }
        self
    }

    /// The usual arrow, black with a white edge, with its tip at `x` and `y`.
    pub fn pointer(self, x: u32, y: u32) -> Self {
        (0..19).fold(self, |screen, row| {
            let (left, width) = if row < 14 { (0, 2 + row * 3 / 4) } else { (row / 2 - 3, 5) };
            screen.rect([x + left, y + row, width, 1], WHITE).rect([x + left + 1, y + row, width - 2, 1], BLACK)
        })
    }

    /// `y` is the baseline, and `size` the em in pixels.
    pub fn text(self, x: i32, y: i32, size: f32, colour: u32, text: &str) -> Self {
        self.write(dejavu::sans::regular(), (x, y), size, colour, text)
    }

    /// Clockwise, by so many quarters.
    pub fn turned(self, turns: usize) -> Self {
        Self((0..turns).fold(self.0, |image, _| image::imageops::rotate90(&image)))
    }

    pub fn code(self, x: i32, y: i32, size: f32, colour: u32, text: &str) -> Self {
        self.write(dejavu::sans_mono::regular(), (x, y), size, colour, text)
    }

    pub fn write(mut self, font: &[u8], (x, y): (i32, i32), size: f32, colour: u32, text: &str) -> Self {
        let font = FontRef::try_from_slice(font).unwrap();
        let font = font.as_scaled(size * font.height_unscaled() / font.units_per_em().unwrap());
        let mut pen = point(x as f32, y as f32);
        for character in text.chars() {
            let mut glyph = font.scaled_glyph(character);
            glyph.position = pen;
            pen.x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|dx, dy, cover| {
                let (x, y) = (corner.x as i32 + dx as i32, corner.y as i32 + dy as i32);
                if let Some(Rgb(pixel)) = self.0.get_pixel_mut_checked(x as u32, y as u32) {
                    for (channel, ink) in pixel.iter_mut().zip(rgb(colour).0) {
                        *channel =
                            (f32::from(*channel) + cover.min(1.0) * (f32::from(ink) - f32::from(*channel))) as u8;
                    }
                }
            });
        }
        self
    }
}

/// Screens, each with the number of frames for which it is shown.
pub type Shots = Vec<(Screen, usize)>;

/// `options` are ffmpeg's, split at spaces.
pub fn encode(path: &Path, fps: u32, options: &str, shots: impl IntoIterator<Item = (Screen, usize)>) -> PathBuf {
    let mut shots = shots.into_iter().peekable();
    let (width, height) = shots.peek().unwrap().0.0.dimensions();
    let input = format!("-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - {options}");
    let mut child = command(&input, path).stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    for (screen, frames) in shots {
        (0..frames).for_each(|_| stdin.write_all(&screen.0).unwrap());
    }
    drop(stdin);
    assert!(child.wait().unwrap().success(), "ffmpeg {input}");
    path.to_owned()
}

pub fn ffmpeg(options: &str, output: &Path) -> PathBuf {
    assert!(command(options, output).stdin(Stdio::null()).status().unwrap().success(), "ffmpeg {options}");
    output.to_owned()
}

fn command(options: &str, output: &Path) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(options.split_whitespace()).arg(format!("file:{}", output.display()));
    command
}

/// A different, easily read line for each number.
pub fn sentence(number: usize) -> String {
    const VERBS: [&str; 7] = ["build", "check", "create", "fetch", "merge", "parse", "restore"];
    const NOUNS: [&str; 11] = [
        "account", "browser", "channel", "document", "export", "gateway", "header", "message", "network", "order",
        "storage",
    ];
    format!("{} the {} before {} {}", VERBS[number % 7], NOUNS[number % 11], NOUNS[number / 3 % 11], 111 + 37 * number)
}
