//! GNOME's compositor without a display, with PipeWire and the real portals, on a bus of their own.

use std::time::{Duration, Instant};

use ashpd::zbus::{OwnedObjectPath, Proxy, connection};

use crate::support::bus::Bus;
use crate::support::{PATIENCE, Process, User, eventually};

const REMOTE: &str = "org.gnome.Mutter.RemoteDesktop";
const LEFT_BUTTON: i32 = 0x110;

pub struct Gnome {
    pub bus: Bus,
    pub user: User,
}

impl Gnome {
    /// Its one monitor is 800x600.
    pub fn new() -> Self {
        let mut user = User::new();
        let desktop = [("XDG_CURRENT_DESKTOP", "GNOME"), ("WAYLAND_DISPLAY", "wayland-0"), ("GSK_RENDERER", "cairo")];
        let others = [("GTK_A11Y", "none"), ("BROWSER", "true"), ("DISPLAY", ""), ("SCREENMIND_BACKEND", "")];
        user.env.extend(desktop.into_iter().chain(others).map(|(name, value)| (name, value.to_owned())));
        let mut bus = Bus::start(&mut user);
        bus.spawn(&["mutter", "--headless", "--wayland", "--no-x11", "--virtual-monitor", "800x600"]);
        eventually("mutter", || user.path("wayland-0").exists());
        // GNOME's part offers ScreenCast a moment after it starts, and the common part looks only once.
        eventually("the portal", || {
            let mut ask =
                bus.command(&["dbus-send", "--print-reply", "--dest=org.freedesktop.impl.portal.desktop.gnome"]);
            ask.args(["/org/freedesktop/portal/desktop", "org.freedesktop.DBus.Introspectable.Introspect"]);
            String::from_utf8_lossy(&ask.output().unwrap().stdout).contains("portal.ScreenCast")
        });
        Self { bus, user }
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
