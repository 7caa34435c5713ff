//! Checks that each folder of `src/` uses only those below it.

use std::path::{Path, PathBuf};

use crate::base::pattern::pattern;

/// From the bottom up.
const LAYERS: &str =
    "base session vision models media speech screen text analysis story store search report ops present mcp cli";

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let (root, used) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), pattern(r"\bcrate::(\{|\w+)"));
    let rank = |layer: &str| LAYERS.split(' ').position(|name| name == layer);
    let mut faults = Vec::new();
    for folder in root.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let own = rank(folder.file_name().unwrap().to_str().unwrap()).expect("a new folder needs a place in LAYERS");
        for file in files(&folder).iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
            let source = std::fs::read_to_string(file).unwrap();
            let above = used.captures_iter(&source).filter(|found| rank(&found[1]).is_none_or(|rank| rank > own));
            faults.extend(above.map(|found| format!("{} uses {}", file.display(), &found[1])));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
