//! Secrets that run on from one row of the screen to the next.

use regex::regex;

use super::{MASK, find, is_random, mask, may_hold_part, replace};
use crate::text::span::{SAME_EDGE, Span};

/// For the rows of a terminal, in order, whose places are not known.
pub fn mask_wrapped_lines(lines: &mut [String]) {
    let lengths: Vec<usize> = lines.iter().map(|line| line.chars().count()).collect();
    let pairs = (1..lines.len()).filter(|&at| lengths[at - 1] + 2 >= lengths[at]);
    let pairs: Vec<_> = pairs.map(|at| Pair { upper: at - 1, lower: at, is_at_edge: false }).collect();
    mask_pairs(lines.iter_mut().collect(), &pairs);
}

/// `spans` are in order of appearance.
pub fn mask_wrapped_spans(spans: &mut [Span]) {
    let pairs = pairs(spans);
    mask_pairs(spans.iter_mut().map(|span| &mut span.text).collect(), &pairs);
}

/// Two rows of which the lower may continue the upper.
struct Pair {
    upper: usize,
    lower: usize,
    /// The upper reaches the edge of its pane, so it was almost surely wrapped.
    is_at_edge: bool,
}

/// The pairs in which either row may hold part of a secret, from the top of the screen down.
fn pairs(spans: &[Span]) -> Vec<Pair> {
    let sign = regex!(r"(?i)\[masked\]|pass|secret|token|key|://");
    let is_suspect = |span: &Span| sign.is_match(&span.text) || may_hold_part(&span.text);
    let suspects: Vec<bool> = spans.iter().map(is_suspect).collect();
    let (mut showing, mut pairs): (Vec<usize>, _) = (Vec::new(), Vec::new());
    for (new, span) in spans.iter().enumerate() {
        showing.retain(|&other| spans[other].end > span.start);
        let others = showing.iter().filter(|&&other| suspects[other] || suspects[new]);
        for (upper, lower) in others.flat_map(|&other| [(other, new), (new, other)]) {
            let (above, below) = (spans[upper].bounds_at(span.start), spans[lower].bounds_at(span.start));
            let (height, pane) = (above.height().max(below.height()), spans[upper].pane);
            let is_beneath = (height / 2 + 1..=2 * height).contains(&(below.middle_row() - above.middle_row()));
            let is_within = below.left <= above.left + height && below.right <= above.right + height;
            if is_beneath && is_within && (spans[lower].pane[0] - pane[0]).abs() <= SAME_EDGE {
                pairs.push((above.top, Pair { upper, lower, is_at_edge: pane[1] - above.right <= 2 * height }));
            }
        }
        showing.push(new);
    }
    pairs.sort_by_key(|&(top, _)| top);
    pairs.into_iter().map(|(_, pair)| pair).collect()
}

fn mask_pairs(mut texts: Vec<&mut String>, pairs: &[Pair]) {
    // A key that scrolls in from below has all its rows first seen at one height, so a second round may find more.
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for pair in pairs {
            if let Ok([upper, lower]) = texts.get_disjoint_mut([pair.upper, pair.lower]) {
                is_changed |= mask_pair(upper, lower, pair.is_at_edge);
            }
        }
    }
}

/// Returns whether a secret ran on.
fn mask_pair(upper: &mut String, lower: &mut String, is_at_edge: bool) -> bool {
    let is_base64 = |text: &str| regex!(r"^(?:[A-Za-z0-9+/]+ ?){1,3}=*$").is_match(text);
    if is_base64(upper) && regex!(r"^-* ?END [A-Z ]*PRIVATE KEY").is_match(lower) {
        MASK.clone_into(upper);
        return true;
    }
    let mut alone = upper.clone();
    mask(&mut alone);
    if alone == MASK && is_base64(lower) && (lower.ends_with('=') || looks_like_tail(lower)) {
        MASK.clone_into(lower);
        return true;
    }
    let head = lower.split(' ').next().unwrap_or_default();
    let is_own_line = regex!(r"^(?:[$#%>❯]|\[masked\]|[A-Za-z_][\w.-]*(?:=[^=]|:$|@[\w.-]+:))").is_match(head);
    if !(is_at_edge || looks_like_tail(head)) || head.starts_with(MASK) {
        return false;
    }
    if alone.ends_with(MASK) {
        let tail = if is_own_line { 0 } else { head.trim_end_matches([',', ';', '"', '\'']).len() };
        replace(lower, Vec::from_iter((tail > 0).then_some(0..tail)));
        return tail > 0;
    }
    // The break is in the prefix or the name, or leaves too little of the secret to be known by itself.
    let (cut, own) = (upper.len(), find(lower));
    let is_new = |secret: &std::ops::Range<usize>| {
        secret.end > cut
            && secret.start <= cut + head.len()
            && !own.contains(&(secret.start.saturating_sub(cut)..secret.end - cut))
    };
    let Some(secret) = find(&format!("{upper}{lower}")).into_iter().find(is_new) else { return false };
    if secret.start <= cut && is_own_line {
        return false;
    }
    replace(upper, Vec::from_iter((secret.start < cut).then_some(secret.start..cut)));
    replace(lower, Vec::from_iter(Some(secret.start.saturating_sub(cut)..secret.end - cut)));
    true
}

/// Unlike a word, a number or a version, it mixes letters with digits, or has capitals inside.
fn looks_like_tail(word: &str) -> bool {
    let is_mixed =
        regex!(r"[A-Za-z][0-9]+[A-Za-z]|[0-9][A-Za-z]+[0-9]|[0-9][A-Z]|[a-z][A-Z]+[0-9]|^[a-z][A-Z]").is_match(word);
    is_mixed || (word.len() >= 6 && is_random(word) && !word.contains([':', '.'])) || word.ends_with('=')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rect;

    const RANDOM: &str = "a8Kq2Zr7Tm4Xw9Bn3Vc6Hd1Ls5Pg";

    /// In a terminal of 40 columns.
    fn masked(rows: &[&str]) -> Vec<String> {
        let span = |(text, row): (&&str, i32)| Span {
            text: (*text).to_owned(),
            bounds: Rect::new(0, 20 * row, 10 * text.len() as i32, 16),
            pane: [0, 404],
            end: 1.0,
            ..Span::default()
        };
        let mut spans: Vec<Span> = rows.iter().zip(0..).map(span).collect();
        mask_wrapped_spans(&mut spans);
        spans.iter_mut().for_each(|span| mask(&mut span.text));
        spans.into_iter().map(|span| span.text).collect()
    }

    #[test]
    fn wherever_a_line_is_wrapped_no_part_of_its_secret_is_left() {
        for secret in [format!("ghp_{RANDOM}"), format!("DB_PASSWORD={}", RANDOM.repeat(4))] {
            for indent in 0..40 {
                let line = format!("{} {secret} now", "-".repeat(indent));
                let rows: Vec<&str> =
                    line.as_bytes().chunks(40).map(|row| str::from_utf8(row).unwrap().trim()).collect();
                let left = masked(&rows).concat().replace(MASK, "").replace(['-', ' '], "");
                // A secret that ends exactly at the edge cannot be told from one that runs on into the next word.
                let expected = regex!("^(ghp_|DB_PASSWORD=)(now)?$");
                assert!(expected.is_match(&left), "{rows:?} leaves {left}");
            }
        }
    }

    #[test]
    fn the_short_last_line_of_a_key_is_masked() {
        let full = &RANDOM.repeat(3)[..64];
        for last in ["Qw8x7Rt2Lm==", "abcd"] {
            let end = "-----END PRIVATE KEY-----";
            assert_eq!(masked(&[full, last, end]), [MASK, MASK, end]);
        }
        assert_eq!(masked(&[full, "Qw8x7Rt2Lm"]), [MASK, MASK]);
    }

    #[test]
    fn a_line_of_its_own_under_a_secret_stays() {
        let token = format!("ghp_{RANDOM}");
        for next in ["Done", "200 OK", "S3_BUCKET=a1b2c3", "ann2x@box1:~$ ls", "$ make", "v1.2.3", "python3 app.py"] {
            assert_eq!(masked(&[&token, next])[1], next);
        }
        assert_eq!(masked(&["Enter your password:", "Sorry, try again."])[1], "Sorry, try again.");
    }
}
