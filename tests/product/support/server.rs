//! A web server on loopback that serves a folder, honours ranges, and remembers what it sent.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// How to answer for one path instead of with the whole file.
#[derive(Clone)]
pub enum Fault {
    Status(u16),
    /// Answers 429 with this header.
    Limited(String),
    IgnoreRanges,
    /// Sends this many bytes and then nothing more, without hanging up.
    StallAfter(usize),
    /// Sends the file with this header.
    Header(String),
    /// Answers 307 with this location.
    Redirect(String),
    /// Sends the file with this header, but hangs up after this many bytes of each answer.
    CutAfter(usize, String),
}

#[derive(Clone, Debug)]
pub struct Served {
    pub path: String,
    pub from: usize,
    /// The request's headers, in lower case.
    pub headers: String,
}

#[derive(Default)]
struct State {
    faults: HashMap<String, Fault>,
    served: Vec<Served>,
}

pub struct Server {
    pub root: PathBuf,
    port: u16,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(root: PathBuf) -> Self {
        std::fs::create_dir_all(&root).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { root: root.clone(), port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = server.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (root, state) = (root.clone(), state.clone());
                std::thread::spawn(move || answer(&stream, &root, &state));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.root.join(path), content).unwrap();
    }

    pub fn set_fault(&self, path: &str, fault: Option<Fault>) {
        let faults = &mut self.state.lock().unwrap().faults;
        faults.remove(path);
        faults.extend(fault.map(|fault| (path.to_owned(), fault)));
    }

    /// The paths of the requests since then that were for more than a file's headers or its opening.
    pub fn take_downloads(&self) -> Vec<String> {
        let is_download = |it: &Served| it.headers.starts_with("get") && !it.headers.contains("range: bytes=0-65535");
        self.take_served().into_iter().filter(is_download).map(|it| it.path).collect()
    }

    /// The requests since this was last asked.
    pub fn take_served(&self) -> Vec<Served> {
        std::mem::take(&mut self.state.lock().unwrap().served)
    }
}

fn answer(mut stream: &TcpStream, root: &Path, state: &Mutex<State>) -> std::io::Result<()> {
    let lines: Vec<String> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(target) = lines.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    // As a proxy, it is asked for whole addresses.
    let path = url::Url::parse("http://127.0.0.1").unwrap().join(target).unwrap().path()[1..].to_owned();
    let headers = lines.join("\n").to_lowercase();
    let range = headers.split_once("range: bytes=").and_then(|(_, rest)| rest.split('-').next()?.parse::<usize>().ok());
    let fault = {
        let mut state = state.lock().unwrap();
        state.served.push(Served { path: path.clone(), from: range.unwrap_or(0), headers });
        state.faults.get(&path).cloned()
    };
    if let Some(Fault::Redirect(location)) = &fault {
        return write!(
            stream,
            "HTTP/1.1 307 Moved\r\nLocation: {location}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
        );
    }
    if let Some(Fault::Limited(header)) = &fault {
        return write!(stream, "HTTP/1.1 429 No\r\n{header}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    }
    let range = range.filter(|_| !matches!(fault, Some(Fault::IgnoreRanges)));
    let file = match (&fault, std::fs::read(root.join(&path))) {
        (Some(Fault::Status(status)), _) => Err(*status),
        (_, file) => file.map_err(|_| 404),
    };
    let file = match file {
        Ok(file) => file,
        Err(status) => return write!(stream, "HTTP/1.1 {status} No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"),
    };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("m3u8") => "application/vnd.apple.mpegurl",
        Some("mp4") => "video/mp4",
        Some("webm") => "video/webm",
        _ => "application/octet-stream",
    };
    let body = &file[range.unwrap_or(0).min(file.len())..];
    let status = range.map_or("200 OK".to_owned(), |from| {
        format!("206 Part\r\nContent-Range: bytes {from}-{}/{}", file.len() - 1, file.len())
    });
    let extra = match &fault {
        Some(Fault::Header(header) | Fault::CutAfter(_, header)) => format!("{header}\r\n"),
        Some(Fault::IgnoreRanges) => String::new(),
        _ => "Accept-Ranges: bytes\r\n".to_owned(),
    };
    write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n{extra}Connection: close\r\n\r\n",
        body.len()
    )?;
    match fault {
        _ if lines[0].starts_with("HEAD") => Ok(()),
        Some(Fault::StallAfter(bytes)) => {
            stream.write_all(&body[..bytes]).and_then(|()| std::io::copy(&mut stream, &mut std::io::sink()).map(drop))
        }
        Some(Fault::CutAfter(bytes, _)) => stream.write_all(&body[..bytes.min(body.len())]),
        _ => stream.write_all(body),
    }
}
