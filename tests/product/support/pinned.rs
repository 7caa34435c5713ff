//! Files in the repository that pin what the binary gives.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

/// Every path in `value`, such as `watch .text[].box[]`.
pub fn fields(path: &str, value: &Value) -> BTreeSet<String> {
    let inner: Vec<_> = match value {
        Value::Object(object) => object.iter().map(|(key, value)| fields(&format!("{path}.{key}"), value)).collect(),
        Value::Array(items) => items.iter().map(|item| fields(&format!("{path}[]"), item)).collect(),
        _ => Vec::new(),
    };
    let inner: BTreeSet<String> = inner.into_iter().flatten().collect();
    if inner.is_empty() { [format!("{path}\n")].into() } else { inner }
}

/// Compares `made` with a file in the repository, or writes that file if `UPDATE` is 1.
#[track_caller]
pub fn assert_matches_file(made: &str, file: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var("UPDATE").is_ok_and(|value| value == "1") {
        std::fs::write(&path, made).unwrap();
    }
    let kept = std::fs::read_to_string(&path).unwrap();
    let only_in = |one: &str, other: &str| {
        one.lines().filter(|&line| !other.lines().any(|it| it == line)).collect::<Vec<_>>().join("\n")
    };
    let (lost, new) = (only_in(&kept, made), only_in(made, &kept));
    assert!(made == kept, "{file} is out of date; UPDATE=1 rewrites it.\nLost:\n{lost}\nNew:\n{new}");
}
