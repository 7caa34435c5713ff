//! A D-Bus session of a user's own, with PipeWire on it.

use std::process::Command;

use crate::support::{Process, User, eventually};

/// Its services end when it is dropped, the newest first.
pub struct Bus {
    processes: Vec<Process>,
    env: Vec<(&'static str, String)>,
}

impl Bus {
    /// Points `user` at it.
    pub fn start(user: &mut User) -> Self {
        let (address, root) =
            (format!("unix:path={}", user.path("bus").display()), user.path("").display().to_string());
        user.env.extend(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"].map(|name| (name, address.clone())));
        user.env
            .extend(["HOME", "XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_STATE_HOME"].map(|name| (name, root.clone())));
        user.env.push(("PULSE_SERVER", format!("unix:{}", user.path("pulse/native").display())));
        let mut bus = Self { processes: Vec::new(), env: user.env.clone() };
        bus.spawn(&["dbus-daemon", "--session", "--nofork", &format!("--address={address}")]);
        eventually("the bus", || user.path("bus").exists());
        bus.spawn(&["pipewire"]);
        eventually("PipeWire", || user.path("pipewire-0").exists());
        bus.spawn(&["wireplumber"]);
        bus
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).envs(self.env.iter().cloned()).env_remove("XDG_CONFIG_HOME");
        command
    }

    pub fn spawn(&mut self, words: &[&str]) {
        self.processes.insert(0, Process::quiet(&mut self.command(words)));
    }
}
