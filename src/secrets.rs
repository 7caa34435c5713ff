//! Well-known shapes of keys and tokens, and their masking.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern::pattern;

const MASK: &str = "[masked]";

/// What a secret begins with. It is kept, so that a reader knows what was there. OCR may put a space for `_`.
const PREFIXES: &str = concat!(
    r"\b(?:sk-(?:ant-|proj-)?|[sr]k[_ ](?:live|test)[_ ]|whsec_|gh[pousr][_ ]|github[_ ]pat[_ ]|glpat-|xox[abeprs]-|xapp-",
    r"|A[KS][I1l]A|A[I1l]za|ya29\.|npm_|pypi-|hf_|gsk_|SG\.|dop_v1_|shpat_|eyJ|[Bb]earer |hooks\.slack\.com/services/)",
    r#"|(?i:(?:secret|token|passw(?:or)?d|api[_ -]?key|(?:access|private)[_ -]key)\w*["']? ?[=:] ?["']?)"#,
);

/// The prefix, then the rest: one run of characters, and any that OCR has split from it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"({PREFIXES})([\w+/~-][\w+/.~-]{{7,}}(?: [A-Za-z]*[0-9][A-Za-z0-9_-]{{5,}})*=*\(?)"))
});
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[\w.%-]*:)[^\s/@]{3,}@"));
/// A line of a private key in PEM.
static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[0-9]+ +)?(?:[A-Za-z0-9+/=]{8,} ?){1,3}$"));

pub fn mask(text: &mut String) {
    if text.len() >= 60 && KEY_LINE.is_match(text) && is_random(text) && text.contains(char::is_uppercase) {
        MASK.clone_into(text);
    }
    if TOKEN.is_match(text) {
        let mask = |found: &Captures| {
            let is_secret = found[2].len() >= 12 && !found[2].ends_with('(') && is_random(&found[2]);
            if is_secret { format!("{}{MASK}", &found[1]) } else { found[0].to_owned() }
        };
        *text = TOKEN.replace_all(text, mask).into_owned();
    }
    if text.contains("://") {
        *text = URL_PASSWORD.replace_all(text, format!("${{1}}{MASK}@")).into_owned();
    }
}

/// Unlike a name in code, it keeps switching between letters and digits or cases, or is one run of capitals.
fn is_random(text: &str) -> bool {
    let kind = |byte: &u8| [byte.is_ascii_digit(), byte.is_ascii_uppercase()];
    let switches = |pair: &&[u8]| pair.iter().all(u8::is_ascii_alphanumeric) && kind(&pair[0]) != kind(&pair[1]);
    let (switches, digits) =
        (text.as_bytes().windows(2).filter(switches).count(), text.matches(char::is_numeric).count());
    let is_one_run = text.len() >= 16 && text.bytes().all(|byte| kind(&byte).contains(&true));
    is_one_run || digits >= 6 || (digits > 0 && switches >= 4) || 5 * switches >= 2 * text.len()
}

#[cfg(test)]
mod tests {
    fn masked(text: &str) -> String {
        let mut text = text.to_owned();
        super::mask(&mut text);
        text
    }

    #[test]
    fn known_shapes_are_masked_once_and_keep_their_prefix() {
        let random = "a8Kq2Zr7Tm4Xw9Bn3Vc6Hd1Ls5Pg";
        for prefix in ["sk-ant-", "ghp_", "ghp ", "sk_live_", "xoxb-", "AIza", "eyJ", "Bearer ", "DB_PASSWORD="] {
            let once = masked(&format!("use {prefix}{random} today"));
            assert_eq!(once, format!("use {prefix}[masked] today"));
            assert_eq!(masked(&once), once);
        }
        assert_eq!(masked(&format!("id: AKIA{}", "QWERTYUIOPASDFGH")), "id: AKIA[masked]");
        assert_eq!(masked(&format!("ghp_{random} x7Yt5Rw2 ok")), "ghp_[masked] ok");
        assert_eq!(masked("postgres://shop:hunter22@db/shop"), "postgres://shop:[masked]@db/shop");
        assert_eq!(masked(&random.repeat(3)), "[masked]");
    }

    #[test]
    fn code_and_prose_are_left_alone() {
        for text in [
            "token = create_access_token(user)",
            "api_key = settings.OPENAI_API_KEY",
            "password: confirmPasswordField",
            "pip install sk-learn-extensions",
            "npm_package_version and hf_hub_download",
            "Bearer authentication is required",
            "http://localhost:3000/users/@ann",
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
