//! Secrets that are known by the name before them: `DB_PASSWORD=…`, `"token": "…"`, `--password …`.

use std::ops::Range;

use regex::regex;

use crate::base::secrets::is_random;

/// What stands where a value would, in code and in help texts.
const NOT_VALUES: [&str; 26] = [
    "true",
    "false",
    "null",
    "none",
    "nil",
    "undefined",
    "required",
    "optional",
    "str",
    "string",
    "text",
    "value",
    "arg",
    "option",
    "flag",
    "argument",
    "the",
    "a",
    "an",
    "is",
    "to",
    "or",
    "and",
    "for",
    "not",
    "must",
];

struct Value<'a> {
    text: &'a str,
    range: Range<usize>,
    is_quoted: bool,
}

impl<'a> Value<'a> {
    /// The value that begins at `start`: what is in quotes, or one word and the pieces that OCR split from it.
    fn at(line: &'a str, start: usize) -> Option<Self> {
        let found =
            regex!(r#"^(?:"([^"]*)|'([^']*)|(\S+(?: [A-Za-z]*[0-9][A-Za-z0-9_-]{5,})*))"#).captures(&line[start..])?;
        let quoted = found.get(1).or(found.get(2));
        let whole = quoted.or(found.get(3))?;
        // In a connection string the next setting follows a semicolon.
        let next_setting = regex!(r";[A-Za-z ]+=").find(whole.as_str()).map_or(whole.len(), |next| next.start());
        let bare = whole.as_str()[..next_setting].trim_end_matches([',', ';', '"', '\'']);
        let bare = if bare.contains('(') { bare } else { bare.trim_end_matches(')') };
        let text = if quoted.is_some() { whole.as_str() } else { bare };
        let start = start + whole.start();
        Some(Self { text, range: start..start + text.len(), is_quoted: quoted.is_some() })
            .filter(|it| !it.is_stand_in())
    }

    /// A reference to the secret, a placeholder, or what a program shows in its place.
    fn is_stand_in(&self) -> bool {
        let reference =
            regex!(r"^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z][A-Z0-9_]*$|%\w+%$|\{\{|\{\w*\}$|<.*>$|\[\w*\]?$|[*•●.…xX]*$)");
        reference.is_match(self.text)
            || NOT_VALUES.contains(&self.text.trim_end_matches([':', '.']).to_lowercase().as_str())
    }

    /// A call, an index or a generic type.
    fn is_call(&self) -> bool {
        let callee = regex!(r"^[&*@]?([A-Za-z_][\w.:]*)[(\[<]").captures(self.text);
        !self.is_quoted && callee.is_some_and(|callee| !is_random(&callee[1]))
    }

    /// Words joined as names and paths are.
    fn is_name(&self) -> bool {
        !self.is_quoted && regex!(r"^[&*@$/]?[A-Za-z_]+(?:(?:[./-]|::|->)[A-Za-z_]+)*[.:!?]?$").is_match(self.text)
    }
}

pub fn assignments(line: &str) -> Vec<Range<usize>> {
    let names = regex!(
        r#"(?x)
        ((?i:_?passw(?:or)?d|_?passphrase|_pass|_pwd)|(?i:secret(?:[_\ -]?key)?|token|api[_\ -]?key|(?:access|private)[_\ -]key))
        (\w*)["'\]]*(\s*(?:=>|:=|(?::\s*\w+\s*)?=|:)\s*)"#
    );
    let secret = |found: regex::Captures| {
        let (name, suffix, operator, end) = (&found[1], &found[2], &found[3], found.get(0)?.end());
        let before =
            line[..found.get(0)?.start()].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '-');
        // A parameter of a URL ends at `&`, and has its own rule.
        let is_assignment = !line[end..].starts_with(['=', ':']) && !before.ends_with(['?', '&']);
        let value = Value::at(line, end).filter(|value| is_assignment && !value.is_call())?;
        let is_variable = !name.contains(char::is_lowercase);
        let is_password = name.to_lowercase().contains(['w', 'h']) || name.starts_with('_');
        let is_secret = match value.text.len() {
            12.. if is_random(value.text) && !value.text.contains("://") => true,
            _ if !suffix.is_empty() => false,
            _ if is_variable => operator == "=" || !(value.is_name() && value.text.contains(['.', '_'])),
            length => length >= if is_password { 4 } else { 8 } && !value.is_name() && !value.text.contains(' '),
        };
        is_secret.then_some(value.range)
    };
    names.captures_iter(line).filter_map(secret).collect()
}

/// The values of command-line options.
pub fn options(line: &str) -> Vec<Range<usize>> {
    let options = regex!(
        r"(?x)
        (?:^|\s)--(?:[a-z]+-)*(?:passw(?:or)?d|pass|passphrase|token|secret|(?:api|access|secret)-?key)(?:=|\s+)
        |(?-u:\b)(?:mysql\w*|mariadb)\s(?:[^|;&]*?\s)?-p
        |(?-u:\b)sshpass\s+-p\s*
        |(?-u:\b)(?:docker\ login|az\ login)\s(?:[^|;&]*?\s)?-p\s+
        |(?-u:\b)curl\s(?:[^|;&]*?\s)?(?:-u|--user)\s+[^\s:]+:"
    );
    let values = options.find_iter(line).filter_map(|option| Value::at(line, option.end()));
    values.filter(|value| !value.text.starts_with('-')).map(|value| value.range).collect()
}
