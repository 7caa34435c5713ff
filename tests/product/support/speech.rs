//! Speech from espeak-ng, and a user who has Whisper's model.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::User;

pub fn shared_models() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("models")
}

pub fn listener() -> User {
    let mut user = User::new();
    user.env.push(("SCREENMIND_MODELS", shared_models().display().to_string()));
    user.run(&["models", "fetch"]);
    user
}

pub fn speak(user: &User, voice: &str, text: &str) -> String {
    let path = user.path(&format!("{voice}.wav"));
    assert!(
        Command::new("espeak-ng")
            .args(["-v", voice, "-s", "140", "-w"])
            .arg(&path)
            .arg(text)
            .status()
            .unwrap()
            .success()
    );
    path.display().to_string()
}
