//! From glyphs to the text of a line: icons and carets go, and the pixels correct what recognisers often get wrong.

use super::Reading;
use super::cells::Cells;
use super::glyphs::{Glyph, is_wide, least_certainty, spell, trim, typical_certainty, words};
use super::prepare::Ink;

/// A letter or digit less certain than this makes its line doubtful.
const DOUBTFUL: f32 = 0.6;
const SURE_BRACKET: f32 = 0.88;
/// Signs that say something when they stand beside words.
const SIGNS: &str = "✓✔✗✘→←€£¥°—–…";
/// Characters that are plain shapes, and so are read into icons.
const SHAPES: &str = "一二三十口囗回日目田中品山人八大门凸凹丨ーロ口〇くへハ";

/// Also tells whether there is a character for each of the `cells` of a fixed-width line.
pub fn polish(glyphs: &[Glyph], ink: &Ink, cells: Option<&Cells>) -> (Reading, bool) {
    let spell = |glyphs: &[Glyph]| close_up(&spell(glyphs));
    let respaced = cells.and_then(|cells| cells.respace(&spell(glyphs)));
    let fills_cells = respaced.is_some();
    let glyphs = if fills_cells { glyphs } else { without_icons(glyphs) };
    let text = respaced.unwrap_or_else(|| mend_strokes(&mend_underscores(&spell(glyphs), ink), ink));
    let text = mend_habits(&without_caret(&text));
    // A bracket that was plain to see may be the very mistake that a recording is about.
    let has_unsure_bracket =
        glyphs.iter().any(|glyph| "()[]{}".contains(glyph.character) && glyph.certainty < SURE_BRACKET);
    (Reading { text: if has_unsure_bracket { pair_brackets(&text) } else { text }, ..unpolished(glyphs) }, fills_cells)
}

pub fn unpolished(glyphs: &[Glyph]) -> Reading {
    Reading {
        text: spell(glyphs),
        confidence: (95.0 + 60.0 * typical_certainty(glyphs).ln()).max(0.0),
        has_doubt: glyphs.iter().any(|glyph| glyph.character.is_alphanumeric() && glyph.certainty < DOUBTFUL),
    }
}

/// An icon beside a label is read as a word of a character or two.
fn without_icons(mut glyphs: &[Glyph]) -> &[Glyph] {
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
        _ if character.is_ascii_alphanumeric() => word.len() == 1 && certainty < 0.6,
        _ if character.is_ascii() || SIGNS.contains(character) => certainty < 0.75,
        _ if character.is_alphabetic() && !SHAPES.contains(character) => least_certainty(word) < 0.88,
        _ => true,
    };
    word.len() <= 2 && word.iter().all(is_odd)
}

/// Full-width punctuation has its space built in. Among other scripts it is plain punctuation, and a space.
fn close_up(text: &str) -> String {
    if !text.contains(|c: char| is_wide(c) && c.is_alphanumeric()) {
        let plain = [('，', ", "), ('；', "; "), ('：', ": "), ('（', "("), ('）', ")")];
        let text = plain.iter().fold(text.to_owned(), |text, (wide, narrow)| text.replace(*wide, narrow));
        return text.split_whitespace().collect::<Vec<_>>().join(" ").replace(": //", "://");
    }
    // A comma after a quote is one of code, whatever the quote holds.
    let text = text.replace("\"，", "\", ");
    let is_mark = |c: char| is_wide(c) && !c.is_alphanumeric();
    let padded: Vec<char> = format!(" {text} ").chars().collect();
    let is_spare = |around: &[char]| around[1] == ' ' && (is_mark(around[0]) || is_mark(around[2]));
    padded.windows(3).filter(|around| !is_spare(around)).map(|around| around[1]).collect()
}

/// In small print a square bracket is read as one of the other kinds, and then does not match its partner.
fn pair_brackets(text: &str) -> String {
    let (mut characters, mut open) = (Vec::from_iter(text.chars()), Vec::new());
    for at in 0..characters.len() {
        let start = match characters[at] {
            '(' | '[' | '{' => {
                open.push(at);
                continue;
            }
            ')' | ']' | '}' => open.pop(),
            _ => None,
        };
        let Some(start) = start else { continue };
        let (inside, pair) = (&characters[start + 1..at], [characters[start], characters[at]]);
        // An interval may be half open, and a bracket in quotes has no partner.
        let is_interval =
            inside.contains(&',') || inside.contains(&';') || inside.windows(2).any(|pair| pair == ['.'; 2]);
        let is_plain =
            !is_interval && ['"', '\''].iter().all(|quote| inside.iter().filter(|&c| c == quote).count() % 2 == 0);
        if is_plain && inside.len() > 1 && matches!(pair, ['[', ')' | '}'] | ['(' | '{', ']']) {
            (characters[start], characters[at]) = ('[', ']');
        }
    }
    let is_balanced = |[open, close]: [char; 2]| {
        characters.iter().filter(|&&c| c == open).count() == characters.iter().filter(|&&c| c == close).count()
    };
    if [['(', ')'], ['[', ']']].into_iter().all(is_balanced) { String::from_iter(characters) } else { text.to_owned() }
}

/// Both readers take three quotes for two, and the zero in a hash for a letter.
fn mend_habits(text: &str) -> String {
    let mend = |word: &str| {
        let core = word.trim_matches(|c: char| c.is_ascii_punctuation());
        let is_hash = core.len() >= 7
            && core.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'O'))
            && word.bytes().filter(u8::is_ascii_digit).count() >= 2;
        if is_hash { word.replace('O', "0") } else { word.to_owned() }
    };
    let text = text.split(' ').map(mend).collect::<Vec<_>>().join(" ").replace("™\"\"", "\"\"\"");
    let opens = text.strip_prefix("\"\"").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let [before, after] = [opens, text.ends_with(".\"\"")].map(|is_short| if is_short { "\"" } else { "" });
    format!("{before}{text}{after}")
}

fn without_caret(text: &str) -> String {
    text.strip_suffix(" _").unwrap_or(text).trim_end().to_owned()
}

/// A thin underscore in a proportional font is often read as a space, and two as one.
fn mend_underscores(text: &str, ink: &Ink) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let underscores = ink.underscores();
    let groups = || characters.chunk_by(|a, b| (*a == '_') == (*b == '_'));
    if underscores.len() == groups().filter(|group| group[0] == '_').count() {
        let mut doubles = underscores.iter().map(|&(_, is_double)| is_double);
        let mut is_half = |group: &[char]| group[0] == '_' && doubles.next() == Some(true) && group.len() == 1;
        return groups().flat_map(|group| if is_half(group) { &['_'; 2] } else { group }).collect();
    } else if underscores.len() <= text.matches('_').count() {
        return text.to_owned();
    }
    for (share, _) in underscores {
        // Letters differ in width, so the place in the text is only roughly known.
        let expected = (share * characters.len() as f32) as usize;
        let gaps = (0..characters.len())
            .filter(|&at| matches!(characters[at], ' ' | '_') && at.abs_diff(expected) <= 2 + characters.len() / 25);
        if let Some(gap) = gaps.min_by_key(|&at| (characters[at] != '_', at.abs_diff(expected))) {
            characters[gap] = '_';
        }
    }
    String::from_iter(characters)
}

/// A sans-serif I is read as a bar, and so is a caret that touches the last letter.
fn mend_strokes(text: &str, ink: &Ink) -> String {
    let text = text.trim_end_matches(['|', ' ']);
    if ink.has_descending_bar() {
        return text.trim_start_matches(['|', ' ']).to_owned();
    }
    let mut words: Vec<&str> = text.split(' ').collect();
    for at in 1..words.len() {
        if words[at - 1] == "|" && words[at].starts_with(char::is_lowercase) {
            words[at - 1] = "I";
        }
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::{close_up, mend_habits, pair_brackets};

    #[test]
    fn docstrings_and_hashes_are_mended_and_their_likes_are_not() {
        assert_eq!(mend_habits(r#"""Undo O9ac41f.""#), r#""""Undo 09ac41f.""#);
        for text in [r#"name = """#, r#""".join(parts)"#, "Oxfaded O2"] {
            assert_eq!(mend_habits(text), text);
        }
    }

    #[test]
    fn a_square_bracket_gets_its_partner_back() {
        for (read, meant) in [
            ("f(a[\"key\"})", "f(a[\"key\"])"),
            ("#(cfg(unix)]", "#[cfg(unix)]"),
            ("table{name] = 1", "table[name] = 1"),
        ] {
            assert_eq!(pair_brackets(read), meant);
        }
        for text in ["x in [0, 1) or (2, 3]", "[0..n)", "(0; 1]", "find(\"[\") + 1", "f({ a: [1] })", "b]) {"] {
            assert_eq!(pair_brackets(text), text);
        }
    }

    #[test]
    fn full_width_punctuation_stays_only_among_its_own_script() {
        assert_eq!(
            ["f(a，b)", "x： int", "http：//host", "你好， 世界"].map(close_up),
            ["f(a, b)", "x: int", "http://host", "你好，世界"]
        );
    }
}
