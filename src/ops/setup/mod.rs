//! Registers the server with the MCP clients that are installed, or takes it out of them.

pub mod clients;
mod editing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Serialize;

use crate::base::files;
use crate::ops::setup::clients::Client;
use crate::ops::setup::editing::{Entry, edit_json, edit_toml};

#[derive(Serialize)]
pub struct Change {
    pub client: Client,
    pub path: PathBuf,
    pub action: Action,
    /// The entry, in the file's own language.
    pub entry: Option<String>,
    pub error: Option<String>,
    pub written: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Register,
    Remove,
    None,
}

/// What would be written for the `chosen` clients, or else for all that are installed.
pub fn plan(chosen: &[Client], is_undone: bool) -> Result<Vec<Change>> {
    let is_wanted = |client: &&Client| if chosen.is_empty() { client.is_installed() } else { chosen.contains(client) };
    let clients = Vec::from_iter(Client::value_variants().iter().filter(is_wanted));
    ensure!(
        !clients.is_empty(),
        "No MCP client was found. Start yours once, or name it: --client claude-code, claude-desktop, codex, cursor or vscode."
    );
    let binary = binary()?;
    let change = |&client: &Client| {
        let (path, entry) = (client.file(), (!is_undone).then(|| client.entry(&binary)));
        let (action, error) = match edited(client, &path, entry.as_ref()) {
            Ok(Some(_)) => (if is_undone { Action::Remove } else { Action::Register }, None),
            Ok(None) => (Action::None, None),
            Err(error) => {
                (Action::None, Some(format!("It was left as it is, because it could not be read: {error:#}")))
            }
        };
        let entry = entry.and_then(|entry| edit(client, "", Some(&entry)).ok());
        Change { client, path, action, entry, error, written: false }
    };
    Ok(clients.into_iter().map(change).collect())
}

/// Each file is read again, since a running client may have written it while the user was asked.
pub fn apply(changes: &mut [Change]) -> Result<()> {
    let binary = binary()?;
    for change in changes.iter_mut().filter(|change| change.action != Action::None) {
        let entry = (change.action == Action::Register).then(|| change.client.entry(&binary));
        let text = edited(change.client, &change.path, entry.as_ref());
        let written = text.and_then(|text| text.map_or(Ok(()), |text| write(&change.path, &text)));
        (change.written, change.error) = (written.is_ok(), written.err().map(|error| format!("{error:#}")));
    }
    Ok(())
}

fn binary() -> Result<String> {
    let path = std::env::current_exe()?;
    Ok(path
        .to_str()
        .with_context(|| format!("{} is not valid Unicode, which settings need", path.display()))?
        .to_owned())
}

fn edit(client: Client, text: &str, entry: Entry) -> Result<String> {
    let edit = if client == Client::Codex { edit_toml } else { edit_json };
    edit(text, client.servers_key(), entry)
}

/// None if the file is already so.
fn edited(client: Client, path: &Path, entry: Entry) -> Result<Option<String>> {
    let text = if path.try_exists()? { files::read_text(path)? } else { String::new() };
    Ok(Some(edit(client, &text, entry)?).filter(|edited| *edited != text))
}

/// A file that is a link stays one, and a file keeps its permissions.
fn write(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let permissions = path.metadata().map(|about| about.permissions()).ok();
    ensure!(permissions.as_ref().is_none_or(|it| !it.readonly()), "It is read-only, so it was left as it is.");
    std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
    files::replace(&path, text.as_bytes())?;
    Ok(permissions.map_or(Ok(()), |permissions| std::fs::set_permissions(&path, permissions))?)
}
