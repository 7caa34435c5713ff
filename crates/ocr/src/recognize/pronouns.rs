//! Finds the English word `I` by its shape. Most fonts draw it as a bar, which the recognizers take for `|`, `l` or `1`
//! and the models for a border. Unlike those it stands alone, on the baseline.

use screenmind_core::geometry::Rect;

use crate::preprocess::InkMap;
use crate::recognize::Recognizer;
use crate::recognize::glyphs::{Glyph, characters, trim, words};

/// The strokes that are the pronoun: a bar, read as one in `glyphs`, just before an English word in small
/// letters. A caret or a border is as likely before a name.
pub fn find(glyphs: &[Glyph], ink: &InkMap, lister: &dyn Recognizer) -> Vec<Rect> {
    let is_english = |word: &[Glyph]| {
        let word = characters(word);
        let word = word.trim_end_matches(['.', ',', '!', '?']);
        word.chars().all(|it| it.is_lowercase() || it == '\'') && lister.lists(word) != Some(false)
    };
    let pronoun = |at: usize| {
        let [bar, space, rest @ ..] = &glyphs[at..] else { return None };
        if !("|Il".contains(bar.character) && space.is_space() && words(rest).next().is_some_and(is_english)) {
            return None;
        }
        let (strokes, x) = (ink.split_at(2), bar.x as i32);
        let bars = strokes.array_windows().filter(|[own, _]| 4 * own.width() <= own.height() + 2);
        let &[own, next] = bars.min_by_key(|[own, _]| own.centre().x.abs_diff(x))?;
        // The space before it may show only in the reading, or only in the ink. The `l` of a word may stand apart too.
        let is_apart =
            glyphs[..at].last().is_none_or(Glyph::is_space) || (bar.character != 'l' && ink.words().contains(&own));
        let is_pronoun = is_apart
            && 2 * (own.centre().x - x).abs() <= own.height()
            && (own.bottom - ink.baseline()).abs() <= 1
            && !ink.is_wide_gap(next.left - own.right);
        is_pronoun.then_some(Rect { left: own.left.min(x), right: own.right.max(x), ..own })
    };
    (0..glyphs.len()).filter_map(pronoun).collect()
}

/// `glyphs` with an `I` between spaces at each of `pronouns`, in place of the bar that was read there. No space is
/// left doubled or at an end.
pub fn written(mut glyphs: Vec<Glyph>, pronouns: &[Rect]) -> Vec<Glyph> {
    for &own in pronouns {
        let bars = (0..glyphs.len()).filter(|&at| glyphs[at].is_in(own) && "|Il1!".contains(glyphs[at].character));
        if let Some(at) = bars.min_by_key(|&at| own.centre().x.abs_diff(glyphs[at].x as i32)) {
            glyphs.remove(at);
        }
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
    fn the_last_letter_of_a_word_and_a_bar_before_a_name_are_no_pronoun() {
        for (shown, read, count) in
            [("so I went", "so | went", 1), ("al l went", "all went", 0), ("so I gpt-4", "so | gpt-4", 0)]
        {
            let ink = InkMap::drawn(&Drawn::new(dejavu::sans::regular(), shown, 25, 1));
            let strokes = ink.split_at(1);
            let mut places = strokes.iter().map(|it| it.centre().x as f32);
            let glyphs = Vec::from_iter(
                read.chars()
                    .map(|it| Glyph::new(it, if it == ' ' { None } else { places.next() }.unwrap_or(-9.0), 0.9)),
            );
            assert_eq!(find(&glyphs, &ink, &Tesseract::new().unwrap()).len(), count, "{shown}");
        }
    }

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
            assert_eq!(spell(&written(glyphs.clone(), &find(&glyphs, &ink, &Tesseract::new().unwrap()))), expected);
        }
    }
}
