//! Windows. `unix.rs` says what each item is for.

use std::fs::{File, Metadata};
use std::io;
use std::io::{Cursor, ErrorKind, Read};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use win32job::{ExtendedLimitInfo, Job};

use crate::base::threads;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_NO_WINDOW: u32 = 0x800_0000;
const CHUNK_BYTES: usize = 1 << 16;

/// A job object, which the system ends when its last handle closes.
pub struct ProcessGuard(#[expect(dead_code, reason = "closing it ends the job")] Job);

impl ProcessGuard {
    pub fn spawn(command: &mut Command, _grace: Duration) -> io::Result<(Self, Child)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let mut child = detached(command).spawn()?;
        job.assign_process(child.as_raw_handle() as isize).inspect_err(|_| drop(child.kill()))?;
        Ok((Self(job), child))
    }
}

pub fn detached(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
}

/// A pipe has no time-out, so a thread reads it.
pub struct Outlet {
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    patience: Duration,
}

pub fn outlet(patience: Duration) -> io::Result<(Stdio, Outlet)> {
    let ((mut ours, theirs), (sender, chunks)) = (io::pipe()?, bounded(64));
    threads::spawn("child-stdout", move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        while let Ok(count @ 1..) = ours.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    });
    Ok((theirs.into(), Outlet { chunks, chunk: Cursor::default(), patience }))
}

impl Read for Outlet {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() as usize == self.chunk.get_ref().len() {
            self.chunk = match self.chunks.recv_timeout(self.patience) {
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::WouldBlock.into()),
                chunk => Cursor::new(chunk.unwrap_or_default()),
            };
        }
        self.chunk.read(buffer)
    }
}

/// A user's profile is private already, and what is made in it inherits that.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn keep_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A folder cannot be locked, nor moved while a file in it is open, so a file elsewhere stands for it.
pub fn lockable(path: &Path) -> io::Result<File> {
    if !path.is_dir() {
        return File::open(path);
    }
    let folder = std::env::temp_dir().join("screenmind-locks");
    std::fs::create_dir_all(&folder)?;
    let name = blake3::hash(path.canonicalize()?.as_os_str().as_encoded_bytes()).to_hex();
    File::options().read(true).append(true).create(true).open(folder.join(name.as_str()))
}

/// The standard library does not give Windows' change time.
pub fn change_time(_: &Metadata) -> (i64, i64) {
    (0, 0)
}

pub fn give_way() {}

/// The clock stands in for processor time, so waiting counts too.
pub fn thread_seconds() -> f64 {
    static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);
    BEGAN.elapsed().as_secs_f64()
}

/// Windows keeps no such total.
pub fn children_seconds() -> f64 {
    0.0
}
