//! A recognizer's output: characters, each with its position and certainty.

use screenmind_core::geometry::Rect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glyph {
    /// A space is a glyph too.
    pub character: char,
    /// The approximate column of its centre, in pixels.
    pub x: f32,
    /// From 0 to 1.
    pub certainty: f32,
    /// None unless both recognizers read this place.
    pub fusion: Option<Fusion>,
}

/// How a glyph came out of two readings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fusion {
    /// The primary and the secondary recognizer's certainty of it. Zero for one that read something else.
    pub certainties: [f32; 2],
    /// The probability that the better reading was chosen here, which is 1 if they agreed.
    pub choice: f32,
}

impl Glyph {
    pub fn new(character: char, x: f32, certainty: f32) -> Self {
        Self { character, x, certainty, fusion: None }
    }

    pub fn is_space(&self) -> bool {
        self.character == ' '
    }

    /// Whether it was read in the columns of `piece`.
    pub fn is_in(&self, piece: Rect) -> bool {
        (piece.left - 2..=piece.right + 2).contains(&(self.x as i32))
    }
}

pub fn words(glyphs: &[Glyph]) -> impl DoubleEndedIterator<Item = &[Glyph]> {
    glyphs.split(Glyph::is_space).filter(|word| !word.is_empty())
}

pub fn trim(mut glyphs: &[Glyph]) -> &[Glyph] {
    while let [Glyph { character: ' ', .. }, rest @ ..] | [rest @ .., Glyph { character: ' ', .. }] = glyphs {
        glyphs = rest;
    }
    glyphs
}

/// The text of `glyphs`, trimmed, with single spaces between words.
pub fn spell(glyphs: &[Glyph]) -> String {
    Vec::from_iter(words(glyphs).map(characters)).join(" ")
}

/// The characters of `glyphs`, with every space.
pub fn characters(glyphs: &[Glyph]) -> String {
    glyphs.iter().map(|glyph| glyph.character).collect()
}

/// The geometric mean of the certainties, spaces aside. Zero for no glyphs.
pub fn typical_certainty(glyphs: &[Glyph]) -> f32 {
    let logs: Vec<f32> = words(glyphs).flatten().map(|glyph| glyph.certainty.max(0.01).ln()).collect();
    if logs.is_empty() { 0.0 } else { (logs.iter().sum::<f32>() / logs.len() as f32).exp() }
}

pub fn least_certainty(glyphs: &[Glyph]) -> f32 {
    words(glyphs).flatten().map(|glyph| glyph.certainty).fold(1.0, f32::min)
}

/// Whether `character` is Chinese, Japanese or Korean, or their full-width punctuation.
pub fn is_wide(character: char) -> bool {
    matches!(character, '\u{3000}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// Replaces a curly quote with a straight one. Screens hold far more straight quotes, and code needs them.
pub fn straighten(character: char) -> char {
    match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    }
}

#[cfg(test)]
pub fn glyphs_of(text: &str, certainty: f32) -> Vec<Glyph> {
    text.chars().zip(0u8..).map(|(character, at)| Glyph::new(character, 10.0 * f32::from(at), certainty)).collect()
}
