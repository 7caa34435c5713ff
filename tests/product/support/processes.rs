//! Children of a test, and ways to hold them up or end them.

use std::path::PathBuf;
use std::process::Child;

use super::user::User;

/// It is ended when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            signal(self.0.id(), libc::SIGTERM);
            let _ = self.0.wait();
        }
    }
}

/// An ffmpeg that notes its process id and then waits for the file `go`, so that work is slow for as long as a test likes.
pub struct Gate {
    pid: PathBuf,
    go: PathBuf,
}

impl Gate {
    pub fn before_ffmpeg(user: &mut User) -> Self {
        let (pid, go) = (user.path("pid"), user.path("go"));
        let script = format!(
            "echo $$ > '{0}.new'; mv '{0}.new' '{0}'; until [ -e '{1}' ]; do sleep 0.05; done\nexec \"$REAL\" \"$@\"",
            pid.display(),
            go.display()
        );
        user.stand_in_for_codecs(&script);
        Self { pid, go }
    }

    pub fn is_reached(&self) -> bool {
        self.pid.exists()
    }

    pub fn is_child_alive(&self) -> bool {
        signal(std::fs::read_to_string(&self.pid).unwrap().trim().parse().unwrap(), 0)
    }

    pub fn open(&self) {
        std::fs::write(&self.go, "").unwrap();
    }
}

pub fn signal(pid: u32, signal: i32) -> bool {
    // SAFETY: a plain system call, to a process that this test started.
    unsafe { libc::kill(pid as libc::pid_t, signal) == 0 }
}

/// How many times each kind of work is killed. `KILLS` in the environment raises it.
pub fn kills() -> usize {
    std::env::var("KILLS").map_or(3, |count| count.parse().unwrap())
}
