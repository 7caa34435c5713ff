//! screenmind removes only what it made, and never what cannot be made again.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::client::Client;
use crate::support::clip::{H264, Screen, encode, sentence};
use crate::support::server::Server;
use crate::support::{OCR_MODELS, User, assert_has, copy_folder, names};

/// Writes a file that, like its folder, has not been touched for a month.
fn put_old(path: &Path) {
    std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, "mine")).unwrap();
    for old in [path, path.parent().unwrap()] {
        std::fs::File::open(old).unwrap().set_modified(SystemTime::now() - Duration::from_secs(30 * 86_400)).unwrap();
    }
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[tokio::test]
async fn a_home_that_is_also_someones_project_keeps_their_files_and_its_mode() {
    #[cfg(target_os = "linux")]
    let mut desktop = crate::support::desktop::Desktop::bare(&[]);
    #[cfg(target_os = "linux")]
    let user = &mut desktop.user;
    #[cfg(not(target_os = "linux"))]
    let user = &mut User::new();
    let project = user.path("project");
    let own = [
        "tmp/mywork/a.txt",
        "views/users/index.html",
        "views/walk/frame-1.png",
        "takes/take1/video.mkv",
        "jobs/jobsearch/state.json",
        "downloads/album.partial/a.flac",
        "sessions/notes/report.md",
        "sessions/login/session.json",
        "index.db",
    ];
    own.iter().for_each(|file| put_old(&project.join(file)));
    std::fs::set_permissions(&project, PermissionsExt::from_mode(0o755)).unwrap();
    user.env.push(("SCREENMIND_HOME", project.display().to_string()));
    let server = Server::start(user.path("site"));
    user.note("site/a.mp4", "Hello there");
    Client::start(user).await.call("watch", json!({"file_path": server.url("a.mp4")})).await.unwrap();
    #[cfg(target_os = "linux")]
    user.run(&["record", "--seconds", "0.3", "--rect", "0,0,320,240"]);
    let hit = &user.json(&["search", "hello"])["hits"][0];
    assert_eq!(mode(&project.join("sessions").join(hit["session"].as_str().unwrap())), 0o700);
    assert_has(&user.fails(&["forget", "notes"]), &["no session"]);
    assert_has(&user.fails(&["forget", "login"]), &["no session"]);
    assert_has(&user.fails(&["job", "jobsearch", "--cancel"]), &["no job"]);
    user.run(&["forget", "latest"]);
    for file in own {
        assert_eq!(std::fs::read_to_string(project.join(file)).unwrap(), "mine", "{file}");
    }
    assert_eq!((mode(&project), mode(&project.join("screenmind-index.db"))), (0o755, 0o600));
}

#[test]
fn a_users_files_in_a_sessions_folder_outlive_the_session() {
    let user = User::new();
    let clip = user.note("a.mp4", "Hello there");
    let session = user.watch(&clip, &[]);
    let folder = session.report_path.with_file_name("");
    ["notes.txt", "screenshot.png", "more/f000001.jpg"].iter().for_each(|file| put_old(&folder.join(file)));
    let before = names(&folder);
    assert!(!user.watch(&clip, &["--force"]).reused);
    assert_has(&user.fails(&["forget", &format!("{}/f000001.jpg", session.id)]), &["inside session"]);
    assert_eq!(names(&folder), before);
    assert_has(&user.run(&["forget", &session.id]), &["Removed session", "notes.txt`, which screenmind did not make"]);
    assert_eq!(names(&folder), ["more", "notes.txt", "screenshot.png"]);
    assert_eq!(user.json(&["list"])["total_sessions"], 0);
}

#[test]
fn a_file_put_in_a_downloads_place_and_the_cookie_file_are_left_alone() {
    let user = User::new();
    let server = Server::start(user.path("site"));
    user.note("site/a.mp4", "Hello there");
    let cookies = "# Netscape HTTP Cookie File\n# my own remark\n";
    std::fs::write(user.path("cookies.txt"), cookies).unwrap();
    user.configure(r#"{"cookies_file": "~/cookies.txt"}"#);
    let download = user.json(&["watch", &server.url("a.mp4")])["source"]["path"].as_str().unwrap().to_owned();
    std::fs::write(&download, "mine").unwrap();
    user.run(&["forget", "latest"]);
    assert_eq!(names(&user.home().join("downloads")), ["a_a.mp4"]);
    assert_eq!(std::fs::read_to_string(user.path("cookies.txt")).unwrap(), cookies);
}

#[test]
fn what_cannot_be_made_again_is_neither_pruned_nor_counted() {
    let (user, other) = (User::new(), User::new());
    user.configure(r#"{"max_sessions_kept": 1, "ocr_enabled": false}"#);
    let watch = |name: &str, text: &str| user.watch(&user.note(name, text), &[]);
    let deleted = watch("a.mp4", "Deleted").id;
    std::fs::remove_file(user.path("a.mp4")).unwrap();
    let overwritten = watch("b.mp4", "Overwritten").id;
    let brought = other.watch(&other.note("c.mp4", "Brought in"), &[]);
    copy_folder(brought.report_path.parent().unwrap(), &user.home().join("sessions"));
    let ordinary = watch("b.mp4", "Ordinary");
    assert_eq!(ordinary.pruned, [""; 0]);
    assert_eq!(watch("d.mp4", "Last").pruned, [ordinary.id]);
    assert_eq!(user.json(&["prune"])["sessions"], json!([]));
    assert!([deleted, overwritten, brought.id].iter().all(|id| user.sessions().contains(id)));
}

#[test]
fn many_sessions_go_at_once_only_when_asked() {
    let user = User::new();
    user.configure(r#"{"ocr_enabled": false}"#);
    let clip = user.note("a.mp4", "Hello");
    (1..=12).for_each(|frames| drop(user.watch(&clip, &["--max-frames", &frames.to_string()])));
    user.configure(r#"{"max_sessions_kept": 2, "ocr_enabled": false}"#);
    let last = user.watch(&clip, &[]);
    assert_has(&last.warnings.concat(), &["max_sessions_kept", "none was removed", "screenmind prune"]);
    assert_eq!(user.sessions().len(), 13);
    assert_has(&user.run(&["prune"]), &["Removed", "and 8 more"]);
    assert!(user.sessions().len() == 2 && user.sessions().contains(&last.id));
}

#[test]
fn a_file_that_was_cut_while_it_was_watched_is_watched_again() {
    let mut user = User::new();
    let pages = (0..6).map(|page| (Screen::saying(&sentence(page)), 10));
    let clip = encode(&user.path("a.ts"), 10, &format!("{H264} -g 10"), pages);
    std::fs::copy(&clip, user.path("copy.ts")).unwrap();
    let cut = "cp -p a.ts whole; truncate -s $(($(wc -c <a.ts) / 376 * 188)) a.ts; \"$REAL\" \"$@\"; cp -p whole a.ts";
    user.stand_in_for_codecs(cut);
    let partial = user.watch(&clip, &[]);
    assert!(partial.text.len() < 6);
    assert_has(&partial.report(), &["changed while it was watched"]);
    user.stand_in_for_codecs("exec \"$REAL\" \"$@\"");
    let whole = user.watch(&user.path("copy.ts"), &[]);
    assert_eq!((whole.text.len(), &whole.id, whole.warnings.len()), (6, &partial.id, 0));
    user.stand_in_for_codecs(cut);
    assert_eq!(user.watch(&clip, &["--force"]).text.len(), 6);
}

#[test]
fn force_never_replaces_a_session_with_a_lesser_one() {
    let mut user = User::new();
    let clip = user.note("a.mp4", "Hello there");
    let report = user.watch(&clip, &[]).report();
    let assert_kept = |user: &User, cause: &str| {
        let kept = user.watch(&clip, &["--force"]);
        assert_eq!((kept.lines(), kept.report()), (vec!["Hello there"], report.clone()));
        assert_has(&kept.warnings.concat(), &["stored session is kept", cause]);
    };
    std::fs::remove_file(user.models().join(OCR_MODELS[0])).unwrap();
    assert_kept(&user, "PP-OCR's models are not here");
    user.env.push(("TESSDATA_PREFIX", user.path("Desktop").display().to_string()));
    assert_kept(&user, "Screen text was not read");
}

#[test]
fn a_session_of_an_earlier_release_is_made_again_in_its_place() {
    let user = User::new();
    let clip = user.note("a.mp4", "Hello there");
    let first = user.watch(&clip, &[]);
    let path = first.report_path.with_file_name("session.json");
    let mut stored: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    stored["about"].as_object_mut().unwrap().remove("pipeline").unwrap();
    std::fs::write(path, stored.to_string()).unwrap();
    assert_eq!([false, true].map(|_| user.watch(&clip, &[]).reused), [false, true]);
    assert_eq!(user.sessions(), [first.id]);
}
