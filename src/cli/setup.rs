//! `screenmind setup`: shows the plan, asks where there is a terminal, and carries it out.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::cli::print;
use crate::ops::setup;
use crate::ops::setup::Action;
use crate::ops::setup::clients::Client;
use crate::present;

#[derive(Args)]
pub struct SetupArgs {
    /// Only this client, even if it is not found. It may be given several times
    #[arg(long, value_name = "NAME", ignore_case = true)]
    client: Vec<Client>,
    /// Take the server out again
    #[arg(long)]
    undo: bool,
    /// Only show what would be written
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first. Without a terminal it never asks
    #[arg(long)]
    yes: bool,
}

pub fn run(args: &SetupArgs, json: bool) -> Result<ExitCode> {
    let mut changes = setup::plan(&args.client, args.undo)?;
    if !json {
        print(false, &(), || Ok(present::setup::plan(&changes)))?;
    }
    let is_due = !args.dry_run && changes.iter().any(|change| change.action != Action::None);
    if is_due && (args.yes || json || !stdin().is_terminal() || is_agreed()?) {
        setup::apply(&mut changes)?;
    }
    print(json, &json!({"clients": changes}), || Ok(present::setup::outcome(&changes)))?;
    Ok(u8::from(changes.iter().any(|change| change.error.is_some())).into())
}

fn is_agreed() -> Result<bool> {
    eprint!("Write this? [Y/n] ");
    let answer = stdin().lines().next().transpose()?;
    Ok(answer.is_some_and(|answer| ["", "y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}
