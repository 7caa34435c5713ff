//! Finds the English word `I` by its shape. Most fonts draw it as a bar, which the recognizers take for `|`, `l` or `1`
//! and the models for a border. Unlike those it stands alone, on the baseline.

use screenmind_core::geometry::Rect;

use crate::preprocess::InkMap;
use crate::recognize::Recognizer;
use crate::recognize::glyphs::{Glyph, characters, trim, words};

/// The `pieces` of ink that are the pronoun: a bar, read as one in `glyphs`, just before an English word in small
/// letters. A caret or a border is as likely before a name.
pub fn find(pieces: &[(Rect, f32)], glyphs: &[Glyph], ink: &InkMap, lister: &dyn Recognizer) -> Vec<Rect> {
    let is_english = |word: &[Glyph]| {
        let word = characters(word);
        let word = word.trim_end_matches(['.', ',', '!', '?']);
        word.chars().all(|it| it.is_lowercase() || it == '\'') && lister.lists(word) != Some(false)
    };
    let is_pronoun = |&(own, next): &(Rect, Rect)| {
        let at = glyphs.iter().position(|it| !it.is_space() && it.is_in(own)).unwrap_or(glyphs.len());
        // The `l` of a word may stand apart too, but no space is read after it.
        let is_read = matches!(&glyphs[at..], [bar, space, rest @ ..]
            if "|Il".contains(bar.character) && space.is_space() && words(rest).next().is_some_and(is_english));
        is_read
            && 4 * own.width() <= own.height() + 2
            && (own.bottom - ink.baseline()).abs() <= 1
            && !ink.is_wide_gap(next.left - own.right)
    };
    pieces.array_windows().map(|[own, next]| (own.0, next.0)).filter(is_pronoun).map(|it| it.0).collect()
}

/// `glyphs` with an `I` between spaces at each of `pronouns`, in place of any bar that was read there. No space is
/// left doubled or at an end.
pub fn written(mut glyphs: Vec<Glyph>, pronouns: &[Rect]) -> Vec<Glyph> {
    for &own in pronouns {
        glyphs.retain(|it| !(it.is_in(own) && "|Il1!".contains(it.character)));
        let at = glyphs.iter().take_while(|it| (it.x as i32) < own.centre().x).count();
        let word = [(' ', own.left - 1), ('I', own.centre().x), (' ', own.right + 1)];
        glyphs.splice(at..at, word.map(|(character, x)| Glyph::new(character, x as f32, 1.0)));
    }
    glyphs.dedup_by(|next, last| next.is_space() && last.is_space());
    trim(&glyphs).to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drawing::Drawn;
    use crate::recognize::glyphs::spell;
    use crate::recognize::tesseract::Tesseract;

    #[test]
    fn a_bar_on_the_baseline_is_the_pronoun_and_a_longer_one_or_a_digit_is_not() {
        for (shown, expected) in [("so I went", "so I went"), ("so | went", "so| went"), ("so 1 went", "so| went")] {
            let ink = InkMap::drawn(&Drawn::new(dejavu::sans::regular(), shown, 25, 1));
            let pieces = ink.icon_probabilities();
            let read = |(text, piece): (&'static str, &(Rect, f32))| {
                let x = piece.0.centre().x as f32;
                text.chars().map(move |character| Glyph::new(character, x, 0.9))
            };
            let glyphs = Vec::from_iter(["so", "| ", "went"].into_iter().zip(&pieces).flat_map(read));
            assert_eq!(
                spell(&written(glyphs.clone(), &find(&pieces, &glyphs, &ink, &Tesseract::new().unwrap()))),
                expected
            );
        }
    }
}
