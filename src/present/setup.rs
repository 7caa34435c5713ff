//! What `setup` will write, and what it did.

use crate::ops::setup::clients::Client;
use crate::ops::setup::{Action, Change};

const QUIT: &str =
    "Quit Claude Desktop fully first, from its menu or tray icon: while it runs, it writes its old settings back.";

pub fn plan(changes: &[Change]) -> String {
    let told = |Change { client, path, action, entry, error, .. }: &Change| {
        let what = match (action, error, entry) {
            (_, Some(error), _) => error.clone(),
            (Action::None, _, Some(_)) => "It is registered already.".to_owned(),
            (Action::None, _, None) => "It is not registered.".to_owned(),
            (_, _, Some(entry)) if *client == Client::ClaudeDesktop => {
                format!("{QUIT} This is set, and the rest stays:\n{}", entry.trim())
            }
            (_, _, Some(entry)) => format!("This is set, and the rest stays:\n{}", entry.trim()),
            (_, _, None) => "The entry \"screenmind\" is removed, and the rest stays.".to_owned(),
        };
        format!("{}: {}\n  {}\n\n", client.title(), path.display(), what.replace('\n', "\n  "))
    };
    changes.iter().map(told).collect()
}

pub fn outcome(changes: &[Change]) -> String {
    let due = || changes.iter().filter(|change| change.action != Action::None);
    let failed = due().filter_map(|it| Some(format!("{}: {}\n", it.path.display(), it.error.as_ref()?)));
    let written = Vec::from_iter(due().filter(|change| change.written).map(|change| change.client.title()));
    let last = match due().next() {
        _ if written.is_empty() => "Nothing was written.".to_owned(),
        Some(Change { action: Action::Remove, .. }) => format!("Removed from {}.", written.join(", ")),
        _ => format!("Registered. Start {} again. `screenmind setup --undo` takes it out.", written.join(", ")),
    };
    let again = due().any(|it| it.written && it.client == Client::ClaudeDesktop).then(|| {
        "If Claude Desktop was running, it will undo this. Quit it fully, and run this command again before you start it.\n".to_owned()
    });
    failed.chain([last + "\n"]).chain(again).collect()
}
