//! Real Chromium, driven through WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::eventually;

pub struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    /// Headless, or on an X display.
    pub fn open(url: &str, display: Option<&str>) -> Self {
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").envs(display.map(|display| ("DISPLAY", display))).stdout(Stdio::piped());
        let mut said = Vec::new();
        let start = |_| {
            let mut driver = command.spawn().unwrap();
            let lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
            let mut lines = lines.inspect(|line| said.push(line.clone()));
            match lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))) {
                Some(port) => Some((driver, port)),
                None => driver.wait().map(|_| None).unwrap(),
            }
        };
        // It can exit at once, without a port, while other tests are taking ports.
        let (driver, port) = (0..5).find_map(start).unwrap_or_else(|| panic!("chromedriver did not start: {said:?}"));
        let mode = if display.is_some() { "--ozone-platform=x11" } else { "--headless" };
        let args = [
            mode,
            "--disable-dev-shm-usage",
            "--window-size=1200,700",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        // SAFETY: a plain system call. As root, Chromium starts only without its sandbox.
        let args = [&args[..], if unsafe { libc::geteuid() } == 0 { &["--no-sandbox"] } else { &[] }].concat();
        let mut browser = Self { driver, session: format!("http://127.0.0.1:{port}/session") };
        let started =
            browser.post("", json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": args}}}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.go(url);
        browser
    }

    pub fn go(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        let mut reply = agent().post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let text = reply.body_mut().read_to_string().unwrap();
        assert!(reply.status().is_success(), "{path} {body}: {text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    pub fn value(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    pub fn text(&self, selector: &str) -> String {
        self.value(&format!("document.querySelector({selector:?}).innerText")).as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn until(&self, expression: &str) {
        eventually(expression, || self.value(expression) == true);
    }

    pub fn click(&self, selector: &str) {
        let element = self.post("/element", json!({"using": "css selector", "value": selector}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/click"), json!({}));
    }

    pub fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": Vec::from_iter(strokes)}]}));
    }
}

/// It goes through no proxy, and takes any status for an answer.
pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into()
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = agent().delete(&self.session).call();
        let _ = self.driver.kill().and(self.driver.wait());
    }
}
