//! Removes the icons that are read as characters beside a label.

use crate::text::recognize::glyphs::{Glyph, least_certainty, trim, words};

/// Signs that say something when they stand beside words.
const SIGNS: &str = "✓✔✗✘→←€£¥°—–…";

/// Characters that are plain shapes, and so are read into icons.
const SHAPES: &str = "一二三十口囗回日目田中品山人八大门凸凹丨ーロ口〇くへハ";

/// The certainties below which a lone character of each kind is taken for an icon.
const SURE_LETTER: f32 = 0.6;
const SURE_SIGN: f32 = 0.75;
const SURE_FOREIGN_LETTER: f32 = 0.88;

/// An icon beside a label is read as a word of a character or two.
pub fn without_icons(mut glyphs: &[Glyph]) -> &[Glyph] {
    let count = words(glyphs).count();
    glyphs = trim(glyphs);
    if let Some(first) =
        words(glyphs).next().filter(|word| is_icon(word) && (count > 1 || !word[0].character.is_ascii()))
    {
        glyphs = &glyphs[first.len()..];
    }
    if let Some(last) = words(glyphs).next_back().filter(|word| is_icon(word) && count > 1) {
        glyphs = &glyphs[..glyphs.len() - last.len()];
    }
    glyphs
}

fn is_icon(word: &[Glyph]) -> bool {
    let is_odd = |&Glyph { character, certainty, .. }: &Glyph| match character {
        _ if "|(){}[];,'\"".contains(character) => false,
        _ if character.is_ascii_alphanumeric() => word.len() == 1 && certainty < SURE_LETTER,
        _ if character.is_ascii() || SIGNS.contains(character) => certainty < SURE_SIGN,
        _ if character.is_alphabetic() && !SHAPES.contains(character) => least_certainty(word) < SURE_FOREIGN_LETTER,
        _ => true,
    };
    word.len() <= 2 && word.iter().all(is_odd)
}
