//! GNOME's compositor without a display, with PipeWire and the real portals, on a bus of their own.

use std::process::Command;
use std::time::{Duration, Instant};

use ashpd::zbus::{OwnedObjectPath, Proxy, connection};

use crate::support::{PATIENCE, Process, User, eventually};

const REMOTE: &str = "org.gnome.Mutter.RemoteDesktop";
const LEFT_BUTTON: i32 = 0x110;

pub struct Gnome {
    /// The last to start comes first.
    processes: Vec<Process>,
    pub user: User,
}

impl Gnome {
    /// Its one monitor is 800x600.
    pub fn new() -> Self {
        let mut user = User::new();
        let (bus, root) = (format!("unix:path={}", user.path("bus").display()), user.path("").display().to_string());
        user.env.extend(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"].map(|name| (name, bus.clone())));
        user.env.extend(["HOME", "XDG_RUNTIME_DIR", "XDG_DATA_HOME"].map(|name| (name, root.clone())));
        let desktop = [("XDG_CURRENT_DESKTOP", "GNOME"), ("WAYLAND_DISPLAY", "wayland-0"), ("GSK_RENDERER", "cairo")];
        let others = [("GTK_A11Y", "none"), ("BROWSER", "true"), ("DISPLAY", ""), ("SCREENMIND_BACKEND", "")];
        user.env.extend(desktop.into_iter().chain(others).map(|(name, value)| (name, value.to_owned())));
        let mut gnome = Self { processes: Vec::new(), user };
        let address = format!("--address={bus}");
        for (socket, words) in [
            ("bus", &["dbus-daemon", "--session", "--nofork", &address][..]),
            ("pipewire-0", &["pipewire"]),
            ("pipewire-0", &["wireplumber"]),
            ("wayland-0", &["mutter", "--headless", "--wayland", "--no-x11", "--virtual-monitor", "800x600"]),
        ] {
            gnome.start(words);
            eventually(words[0], || gnome.user.path(socket).exists());
        }
        // GNOME's part offers ScreenCast a moment after it starts, and the common part looks only once.
        eventually("the portal", || {
            let mut ask = gnome.command("dbus-send");
            ask.args(["--print-reply", "--dest=org.freedesktop.impl.portal.desktop.gnome"]);
            ask.args(["/org/freedesktop/portal/desktop", "org.freedesktop.DBus.Introspectable.Introspect"]);
            String::from_utf8_lossy(&ask.output().unwrap().stdout).contains("portal.ScreenCast")
        });
        gnome
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.user.env.iter().cloned()).env_remove("XDG_CONFIG_HOME");
        command
    }

    pub fn start(&mut self, words: &[&str]) {
        self.processes.insert(0, Process::quiet(self.command(words[0]).args(&words[1..])));
    }

    /// Clicks `points` over and over, as a user would in the portal's dialog, until `asker` has ended.
    pub async fn answer(&self, asker: &mut Process, points: &[(f64, f64)]) {
        let address = format!("unix:path={}", self.user.path("bus").display());
        let bus = connection::Builder::address(address.as_str()).build().await.unwrap();
        let remote = Proxy::new(&bus, REMOTE, "/org/gnome/Mutter/RemoteDesktop", REMOTE).await.unwrap();
        let path: OwnedObjectPath = remote.call("CreateSession", &()).await.unwrap();
        let input = Proxy::new(&bus, REMOTE, path, format!("{REMOTE}.Session")).await.unwrap();
        input.call_method("Start", &()).await.unwrap();
        let began = Instant::now();
        while asker.0.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < PATIENCE, "the dialog was never answered");
            for &point in points {
                for motion in [(-2000.0, -2000.0), point] {
                    input.call_method("NotifyPointerMotionRelative", &motion).await.unwrap();
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                for is_down in [true, false] {
                    input.call_method("NotifyPointerButton", &(LEFT_BUTTON, is_down)).await.unwrap();
                }
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        input.call_method("Stop", &()).await.unwrap();
    }
}
