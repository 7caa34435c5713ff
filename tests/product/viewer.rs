//! The page that `open` writes, in real Chromium.

use serde_json::json;

use crate::support::browser::Browser;
use crate::support::clip::{BLACK, RED, Screen, WHITE, encode};
use crate::support::{User, assert_has, eventually};

const ENTER: char = '\u{e007}';
const ESCAPE: char = '\u{e00c}';
const HOSTILE: &str = "</script><img src=x onerror=alert(1)> &lt; /* data */";

fn open(user: &User) -> Browser {
    Browser::open(&format!("file://{}", user.run(&["open", "--no-browser"]).trim()), None)
}

#[test]
fn text_and_speech_follow_the_play_head() {
    let user = User::new();
    let (first, second) = (Screen::saying("Welcome to the shop"), Screen::terminal(&["Payment was declined"]));
    let toast = first.clone().rect([300, 200, 200, 60], RED);
    let clip = user.clip("a #1?.mp4", [(first.clone(), 30), (toast, 2), (first, 28), (second, 60)]);
    let captions = "1\n00:00:00,500 --> 00:00:01,000\nfirst words\n\n2\n00:00:03,000 --> 00:00:04,000\nlast words\n";
    std::fs::write(user.path("a #1?.srt"), captions).unwrap();
    let path = user.watch(&clip, &[]).report_path.with_file_name("session.json");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("first words", HOSTILE)).unwrap();

    let page = open(&user);
    page.until("video.readyState >= 2 && video.videoWidth == 640");
    assert_has(&page.text("#screen"), &["Welcome to the shop"]);
    assert_eq!((page.text("#speech li span"), page.value("document.images.length")), (HOSTILE.to_owned(), json!(1)));
    page.click(".mark.brief");
    page.until("Math.abs(video.currentTime - 1) < 0.03");
    page.press("]");
    assert_has(&page.text("#screen"), &["Payment was declined"]);
    page.press(",");
    assert_has(&page.text("#screen"), &["Welcome to the shop"]);
    page.press("/DECL");
    assert_eq!(page.text("#count"), "1 match");
    page.press(&format!("{ENTER}{ESCAPE} "));
    page.until("document.querySelector('#speech .current').innerText.includes('last words')");
    page.click("#speech li");
    page.until("video.currentTime < 2");

    page.post("/permissions", json!({"descriptor": {"name": "clipboard-read"}, "state": "granted"}));
    page.click("#speech li:last-child button");
    eventually("the line is copied", || page.value("navigator.clipboard.readText()") == "last words");
    let background = || page.value("getComputedStyle(document.body).backgroundColor");
    let light = background();
    page.press("t");
    assert_ne!(background(), light);
}

#[test]
fn frames_stand_in_for_a_video_that_the_browser_cannot_play() {
    let user = User::new();
    let shots = [(Screen::new(WHITE), 30), (Screen::new(BLACK).text(40, 60, 22.0, WHITE, "The end"), 30)];
    let session = user.watch(&encode(&user.path("a.avi"), 30, "-c:v mpeg4 -q:v 2", shots), &[]);
    let page = open(&user);
    page.until("!still.hidden && still.naturalWidth == 640");
    assert_has(&page.text("#notice"), &["cannot play"]);
    page.click("#play");
    page.until(&format!("still.src.endsWith({:?})", session.frames.last().unwrap().path.file_name().unwrap()));
    assert_has(&page.text("#screen"), &["The end"]);
}

#[test]
fn the_page_is_handed_to_the_users_browser() {
    let mut user = User::new();
    user.watch(&user.note("a.mp4", "Hello"), &[]);
    user.stand_in("browser", &format!("echo \"$1\" > '{}'", user.path("opened").display()));
    user.env.push(("BROWSER", user.path("bin/browser").display().to_string()));
    let printed = user.run(&["open"]);
    eventually("it is opened", || std::fs::read_to_string(user.path("opened")).is_ok_and(|path| path == printed));
}
