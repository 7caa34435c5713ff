//! Where the outside programs are. Each is looked for once in a process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::base::files::expanded;
use crate::base::task::Task;
use crate::media::child;

/// Desktop clients start servers with a bare PATH, or none.
const BEFORE_PATH: [&str; 1] = ["/opt/homebrew/bin"];
const AFTER_PATH: [&str; 6] =
    ["~/.local/bin", "~/.deno/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/bin", "/usr/sbin"];

const INSTALL_FFMPEG: &str = "Install ffmpeg 5.1 or later: `brew install ffmpeg` or `sudo apt install ffmpeg`.";
const PART_OF_MACOS: &str = "It is part of macOS.";

pub static FFMPEG: Program = Program::new("ffmpeg", "-version", INSTALL_FFMPEG);
pub static FFPROBE: Program = Program::new("ffprobe", "-version", INSTALL_FFMPEG);
pub static YT_DLP: Program = Program::new(
    "yt-dlp",
    "--version",
    "URLs need it. Run install.sh again, or `brew install yt-dlp`, or `pipx install \"yt-dlp[default,deno]\"`.",
);
pub static DENO: Program = Program::new("deno", "--version", "Run install.sh again, or install Deno 2.3 or Node 22.");
pub static NOTIFY_SEND: Program =
    Program::new("notify-send", "--version", "Install it: `sudo apt install libnotify-bin`.");
pub static OSASCRIPT: Program = Program::new("osascript", "", PART_OF_MACOS);
pub static LSOF: Program = Program::new("lsof", "-v", PART_OF_MACOS);
pub static SCREENCAPTURE: Program = Program::new("screencapture", "", PART_OF_MACOS);
pub static POWERSHELL: Program = Program::new("powershell", "", "It is part of Windows.");
pub static GRIM: Program = Program::new("grim", "", "Wayland is captured with it: `sudo apt install grim`.");
static NODE: Program = Program::new("node", "--version", "");

pub struct Program {
    pub name: &'static str,
    version_flag: &'static str,
    pub cure: &'static str,
    path: OnceLock<PathBuf>,
}

impl Program {
    const fn new(name: &'static str, version_flag: &'static str, cure: &'static str) -> Self {
        Self { name, version_flag, cure, path: OnceLock::new() }
    }

    /// Only a find is remembered, so that installing a missing program needs no restart.
    pub fn path(&self) -> Result<&Path> {
        if let Some(path) = self.path.get() {
            return Ok(path);
        }
        let found = which::which_in(self.name, Some(search_path()?), "/");
        let found = found.map_err(|_| anyhow!("{} was not found. {}", self.name, self.cure))?;
        Ok(self.path.get_or_init(|| found))
    }

    pub fn command(&self) -> Result<Command> {
        Ok(Command::new(self.path()?))
    }

    pub fn version(&self) -> Result<String> {
        let printed = child::output(self.command()?.arg(self.version_flag), &Task::default())?;
        let is_version = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
        Ok(printed.split_whitespace().find(is_version).unwrap_or_default().to_owned())
    }
}

pub fn ffmpeg_has_decoder(name: &str) -> bool {
    let listed = FFMPEG
        .command()
        .and_then(|mut ffmpeg| child::output(ffmpeg.args(["-v", "error", "-decoders"]), &Task::default()));
    listed.is_ok_and(|listed| listed.lines().any(|line| line.split_whitespace().nth(1) == Some(name)))
}

/// The major and minor number of a version such as `v22.1.0` or `n7.1-3`.
pub fn release(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.trim_start_matches(['n', 'v']).split(['.', '-']).map(str::parse::<u32>);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// The name and path of a runtime in which yt-dlp can solve YouTube's challenges.
pub fn javascript_runtime() -> Option<(&'static str, &'static Path)> {
    static FOUND: OnceLock<(&str, &Path)> = OnceLock::new();
    let usable = |(program, least): (&'static Program, (u32, u32))| {
        (release(&program.version().ok()?)? >= least).then_some((program.name, program.path().ok()?))
    };
    FOUND.get().copied().or_else(|| {
        [(&DENO, (2, 3)), (&NODE, (22, 0))].into_iter().find_map(usable).map(|found| *FOUND.get_or_init(|| found))
    })
}

pub fn search_path() -> Result<OsString> {
    let own = std::env::var_os("PATH").unwrap_or_default();
    let own = std::env::split_paths(&own).filter(|folder| folder.is_absolute());
    // install.sh keeps a current yt-dlp here, which must win over a distribution's old one.
    let installed =
        std::env::current_exe().ok().and_then(|binary| Some(binary.parent()?.parent()?.join("share/screenmind/bin")));
    let chosen = std::env::var("SCREENMIND_PROGRAMS").map(|folder| expanded(&folder));
    Ok(std::env::join_paths(
        chosen.into_iter().chain(BEFORE_PATH.map(expanded)).chain(installed).chain(own).chain(AFTER_PATH.map(expanded)),
    )?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_is_named_with_its_cure() {
        let message = Program::new("yt-dlp-that-nobody-has", "", YT_DLP.cure).command().unwrap_err().to_string();
        assert!(message.starts_with("yt-dlp-that-nobody-has was not found. URLs need it. Run install.sh"), "{message}");
    }
}
