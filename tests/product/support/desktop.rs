//! A real X server with a window manager, and real terminals on it.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Process, User, eventually};

impl Process {
    pub fn quiet(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// Whether it succeeded, and the JSON objects that it printed.
    pub fn printed(mut self) -> (bool, Vec<Value>) {
        let lines = BufReader::new(self.0.stdout.take().unwrap()).lines();
        let objects = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        (self.0.wait().unwrap().success(), objects)
    }
}

pub struct Desktop {
    pub user: User,
    pub display: String,
    _processes: Vec<Process>,
}

/// It shows what is written to it.
pub struct Terminal {
    pub id: String,
    log: File,
    _process: Process,
}

impl Desktop {
    pub fn new() -> Self {
        let mut desktop = Self::bare(&[]);
        desktop._processes.insert(0, Process::quiet(desktop.command("openbox").env("HOME", desktop.user.path(""))));
        eventually("a window manager", || {
            desktop.command("xdotool").arg("get_num_desktops").output().unwrap().status.success()
        });
        desktop
    }

    /// Without a window manager.
    pub fn bare(options: &[&str]) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x720x24"]).args(options);
        let mut server = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let (mut user, display) = (User::new(), format!(":{number}"));
        user.env.extend([("DISPLAY", display.clone()), ("BROWSER", "true".to_owned())]);
        user.env
            .extend(["WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "SCREENMIND_BACKEND"].map(|name| (name, String::new())));
        Self { user, display, _processes: vec![server] }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn xdotool(&self, args: &[&str]) {
        assert!(self.command("xdotool").args(args).status().unwrap().success());
    }

    pub fn window(&self, title: &str) -> Option<Value> {
        let listed = self.user.json(&["windows"]);
        listed["windows"].as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().contains(title)).cloned()
    }

    /// Returns once `text` is on it.
    pub fn terminal(&self, title: &str, geometry: &str, text: &str) -> Terminal {
        let path = self.user.path(title);
        std::fs::write(&path, format!("{text}\n")).unwrap();
        let mut command = self.command("xterm");
        command.args(["-T", title, "-fa", "DejaVu Sans Mono", "-fs", "13", "-bc", "-geometry", geometry]);
        let process = Process::quiet(command.args(["-e", "tail", "-n", "99", "-s", "0.02", "-f"]).arg(&path));
        eventually("a terminal", || self.window(title).is_some_and(|window| window["hidden"] == false));
        let id = self.window(title).unwrap()["id"].as_str().unwrap().to_owned();
        eventually("its text", || {
            self.user.output(&["doctor", "--window-id", &id, "--rect", "3,3,60,18"]).status.success()
        });
        Terminal { id, log: File::options().append(true).open(path).unwrap(), _process: process }
    }

    /// Runs screenmind with `--json`, and returns once it is recording.
    pub fn recording(&self, args: &[&str]) -> Process {
        let process = Process(self.user.command().args(args).arg("--json").stdout(Stdio::piped()).spawn().unwrap());
        self.recorded_for(0.0);
        process
    }

    /// Waits until the recording in progress is `seconds` longer, and returns its status.
    pub fn recorded_for(&self, seconds: f64) -> Value {
        let status = || self.user.json(&["status"])["recordings"][0].clone();
        eventually("a recording", || status()["state"] == "recording");
        std::thread::sleep(std::time::Duration::from_secs_f64(seconds));
        status()
    }
}

impl Terminal {
    pub fn print(&self, text: &str) {
        (&self.log).write_all(text.as_bytes()).unwrap();
    }
}

pub fn lines(session: &Value) -> Vec<&str> {
    session["text"].as_array().unwrap().iter().map(|span| span["text"].as_str().unwrap()).collect()
}
