//! Adds screenmind to the text of a client's settings or takes it out, and leaves every other byte as it was.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

const NAME: &str = "screenmind";

/// The fields to set, which are laid over those that are there. None removes the server.
pub type Entry<'a> = Option<&'a Map<String, Value>>;

/// Comments and trailing commas are allowed, as VS Code allows them.
pub fn edit_json(text: &str, key: &str, entry: Entry) -> Result<String> {
    let options =
        ParseOptions { allow_missing_commas: false, allow_loose_object_property_names: false, ..Default::default() };
    let root = CstRootNode::parse(text, &options)?;
    if let Some(entry) = entry {
        let own =
            root.object_value_or_create().and_then(|it| it.object_value_or_create(key)?.object_value_or_create(NAME));
        merge_json(&own.with_context(|| format!("{key}.{NAME} cannot be an object in it"))?, entry);
    } else if let Some(own) = root.object_value().and_then(|it| it.object_value(key)?.get(NAME)) {
        own.remove();
    }
    Ok(root.to_string())
}

fn merge_json(object: &CstObject, fields: &Map<String, Value>) {
    for (key, value) in fields {
        match (value, object.get(key)) {
            (Value::Object(inner), _) => merge_json(&object.object_value_or_set(key), inner),
            (_, Some(known)) if known.to_serde_value().as_ref() == Some(value) => {}
            (_, Some(known)) => known.set_value(json_input(value)),
            (_, None) => drop(object.append(key, json_input(value))),
        }
    }
}

/// An entry has only strings and lists of them.
fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        other => other.as_str().unwrap_or_default().into(),
    }
}

pub fn edit_toml(text: &str, key: &str, entry: Entry) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let before = document.to_string();
    if let Some(entry) = entry {
        let own = table_in(document.as_table_mut(), key).and_then(|servers| table_in(servers, NAME));
        merge_toml(own.with_context(|| format!("{key}.{NAME} cannot be a table in it"))?, entry)?;
    } else if let Some(servers) = document.get_mut(key).and_then(Item::as_table_like_mut) {
        servers.remove(NAME);
    }
    // The parser does not keep the ends of lines.
    Ok(match document.to_string() {
        after if after == before => text.to_owned(),
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

fn table_in<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    parent.get_mut(key)?.as_table_like_mut()
}

fn merge_toml(table: &mut dyn TableLike, fields: &Map<String, Value>) -> Result<()> {
    for (key, value) in fields {
        let known = table.get(key);
        match value {
            Value::Object(inner) => {
                let own = table.entry(key).or_insert(toml_edit::value(InlineTable::new())).as_table_like_mut();
                merge_toml(own.with_context(|| format!("{key} is not a table"))?, inner)?;
            }
            // The user may have added to a list.
            Value::Array(items) => {
                let mut list = known.and_then(Item::as_array).filter(|_| key != "args").cloned().unwrap_or_default();
                for item in items.iter().filter_map(Value::as_str) {
                    let is_new = list.iter().all(|own| own.as_str() != Some(item));
                    list.extend(is_new.then_some(item));
                }
                if known
                    .and_then(Item::as_array)
                    .is_none_or(|known| !known.iter().map(|it| it.as_str()).eq(list.iter().map(|it| it.as_str())))
                {
                    table.insert(key, toml_edit::value(list));
                }
            }
            text if known.and_then(Item::as_str) == text.as_str() => {}
            text => drop(table.insert(key, toml_edit::value(text.as_str().unwrap_or_default()))),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    type Edit = fn(&str, &str, Entry) -> Result<String>;

    fn entry() -> Map<String, Value> {
        serde_json::from_str(r#"{"command": "C:\\My \"bin\"\\s.exe", "args": ["serve"], "env": {"A": "1"}}"#).unwrap()
    }

    #[test]
    fn adding_twice_is_adding_once_and_removing_gives_back_the_text() {
        let cases: [(Edit, &str); 4] = [
            (edit_json, "{\n  // Mine\n  \"s\": {\n    \"other\": {\"n\": 1.50}\n  }\n}\n"),
            (edit_json, "{\r\n\t\"s\": {\r\n\t\t\"other\": {},\r\n\t},\r\n}"),
            (edit_toml, "# Mine\nmodel = 'x'\n\n[s.other]\nn = 1.50 # why\n"),
            (edit_toml, "model = 'x'\r\n"),
        ];
        for (edit, text) in cases {
            let added = edit(text, "s", Some(&entry())).unwrap();
            assert!(added.contains("serve") && added.contains("\r\n") == text.contains("\r\n"), "{added}");
            assert_eq!(edit(&added, "s", Some(&entry())).unwrap(), added);
            assert_eq!(edit(&added, "s", None).unwrap(), text);
        }
    }

    #[test]
    fn what_the_user_added_to_the_entry_stays() {
        let json = r#"{"s": {"screenmind": {"command": "old", "env": {"MINE": "1"}}}}"#;
        let added: Value = serde_json::from_str(&edit_json(json, "s", Some(&entry())).unwrap()).unwrap();
        assert_eq!(added["s"][NAME]["command"], entry()["command"]);
        assert_eq!(added["s"][NAME]["env"], serde_json::json!({"A": "1", "MINE": "1"}));
        for toml in ["[s.screenmind]\nenv = { MINE = '1' }", "s = { screenmind = { env.MINE = '1' } }"] {
            let added: DocumentMut = edit_toml(toml, "s", Some(&entry())).unwrap().parse().unwrap();
            assert_eq!(added["s"][NAME]["command"].as_str(), entry()["command"].as_str());
            assert_eq!(["A", "MINE"].map(|name| added["s"][NAME]["env"][name].as_str()), [Some("1"); 2]);
        }
    }

    #[test]
    fn what_cannot_be_understood_is_refused() {
        assert!(["{\"s\": []}", "[]", "{\"a\": 1"].iter().all(|text| edit_json(text, "s", Some(&entry())).is_err()));
        assert!(["s = 1", "[s"].iter().all(|text| edit_toml(text, "s", Some(&entry())).is_err()));
    }
}
