//! Options whose value is one of a few words. Each word is written once, for parsing, messages and schemas.

/// Gives an enum its `NAMES` and `FromStr`. The text after its type says what a value is, for the message.
macro_rules! choices {
    ($type:ty, $what:literal $(, $hint:literal)?: $($variant:ident = $name:literal),+) => {
        impl $type {
            pub const NAMES: &[&str] = &[$($name),+];
        }

        impl std::str::FromStr for $type {
            type Err = anyhow::Error;

            fn from_str(text: &str) -> anyhow::Result<Self> {
                let at = $crate::choice::find(text, Self::NAMES, $what, concat!($($hint)?))?;
                Ok([$(Self::$variant),+][at])
            }
        }
    };
}
pub(crate) use choices;

/// The place of `text` among `names`, in any case, and in the singular or the plural.
pub fn find(text: &str, names: &[&str], what: &str, hint: &str) -> anyhow::Result<usize> {
    let typed = text.trim().to_lowercase();
    names.iter().position(|name| name.trim_end_matches('s') == typed.trim_end_matches('s')).ok_or_else(|| {
        let (others, last) = names.split_at(names.len() - 1);
        anyhow::anyhow!("{text:?} is not {what}. Choose {} or {}{hint}.", others.join(", "), last[0])
    })
}
