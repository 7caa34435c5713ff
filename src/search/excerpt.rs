//! The part of a long line in which a query matches.

use crate::search::Form;
use crate::search::term::Term;

/// About `length` characters of `line`, around the phrase `typed` or else one of its words.
pub fn excerpt(line: &str, typed: &str, length: usize) -> String {
    let (context, starts) = (length / 4, Vec::from_iter(line.char_indices().map(|(at, _)| at)));
    let length = length + typed.chars().count();
    if starts.len() <= length {
        return line.to_owned();
    }
    let part = |from: usize, count: usize| &line[starts[from]..starts.get(from + count).map_or(line.len(), |&at| at)];
    // The windows overlap by the query's length, so one of them holds any match whole.
    let (step, window) = (context.max(1), length - 2 * context);
    let find = |form: Form, terms: &[Term]| {
        (0..starts.len()).step_by(step).find(|&from| {
            let text = format!(" {} \n", form.of(part(from, window)));
            terms.iter().any(|term| !term.text.is_empty() && !term.find(&text).is_empty())
        })
    };
    let found = [Form::Folded, Form::Skeleton].into_iter().find_map(|form| {
        let words = Vec::from_iter(typed.split_whitespace().map(|word| Term::new(word, form, true)));
        find(form, &[Term::new(typed, form, false)]).or_else(|| find(form, &words))
    });
    let from = found.unwrap_or(0).saturating_sub(context);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    [ellipsis(from > 0), part(from, length), ellipsis(from + length < starts.len())].concat()
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn the_match_is_shown_wherever_it_is() {
        for before in (0..3000).step_by(37) {
            let line = format!("{} Café closed {}", "é".repeat(before), "y".repeat(3000 - before));
            for typed in ["cafe closed", "closed cafe", "clsoed"] {
                let shown = excerpt(&line, typed, 160);
                assert!(shown.contains("Café closed") && shown.chars().count() < 180, "{before} {typed}: {shown}");
            }
        }
        assert_eq!(excerpt("short", "absent", 160), "short");
    }
}
