//! Similarity tests between the texts of two readings.

use screenmind_core::strings::lookalikes::{Resemblance, canonical};

/// A reading without its spaces, which recognizers place unreliably.
pub struct Letters(Vec<char>);

impl Letters {
    pub fn of(text: &str) -> Self {
        Self(text.chars().filter(|c| !c.is_whitespace()).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// Whether the texts are equal apart from any `|` or `—` at their ends, which is how a border is read.
    pub fn equals_within_borders(&self, other: &Self) -> bool {
        self.within_borders() == other.within_borders()
    }

    pub fn touches_border(&self) -> bool {
        self.within_borders().len() < self.count()
    }

    fn within_borders(&self) -> &[char] {
        let mut inner = &self.0[..];
        while let ['|' | '—', rest @ ..] | [rest @ .., '|' | '—'] = inner {
            inner = rest;
        }
        inner
    }

    /// Equal but for case, punctuation and glyphs that look alike.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.shapes().eq(other.shapes())
    }

    pub fn differs_by_at_most(&self, other: &Self, share: f64) -> bool {
        let allowed = (self.count().max(other.count()) as f64 * share) as usize;
        self.count().abs_diff(other.count()) <= allowed
            && strsim::generic_levenshtein::<Vec<_>, Vec<_>, _, _>(&self.0, &other.0) <= allowed
    }

    /// Whether this is `whole` with some of it missing, give or take one character in six.
    pub fn is_part_of(&self, whole: &Self) -> bool {
        if self.count() > whole.count() {
            return false;
        }
        // Edit distance in which skipping characters of `whole` is free at the ends and cheap between them.
        const EDIT: usize = 8;
        let mut costs = vec![0; whole.count() + 1];
        for &own in &self.0 {
            let mut diagonal = costs[0];
            costs[0] += EDIT;
            for (at, &other) in whole.0.iter().enumerate() {
                let replaced = diagonal + if own == other { 0 } else { EDIT };
                diagonal = costs[at + 1];
                costs[at + 1] = replaced.min(diagonal + EDIT).min(costs[at] + 2);
            }
        }
        costs.into_iter().min().is_some_and(|cost| 6 * cost <= EDIT * self.count())
    }

    /// The letters between two shares of the line's width, and a few more, since letters differ in width.
    pub fn between(&self, shares: [f64; 2]) -> Self {
        let ([from, to], spare) = (shares.map(|it| (it * self.count() as f64).round() as usize), self.count() / 8);
        Self(self.0.iter().copied().take(to + spare).skip(from.saturating_sub(spare)).collect())
    }

    pub fn has_same_digits(&self, other: &Self) -> bool {
        self.0.iter().filter(|c| c.is_ascii_digit()).eq(other.0.iter().filter(|c| c.is_ascii_digit()))
    }

    /// Equal but for the digits, like two states of a clock.
    pub fn has_same_words(&self, other: &Self) -> bool {
        self.0.iter().filter(|c| !c.is_ascii_digit()).eq(other.0.iter().filter(|c| !c.is_ascii_digit()))
    }

    fn shapes(&self) -> impl Iterator<Item = char> {
        self.0.iter().filter(|c| c.is_alphanumeric()).map(|c| canonical(c.to_ascii_lowercase(), Resemblance::Similar))
    }
}
