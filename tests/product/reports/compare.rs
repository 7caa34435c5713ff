//! Before and after a change.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::clip::{BLACK, RED, Screen, WHITE};
use crate::support::{User, assert_has};

const GREEN: u32 = 0x16a34a;

/// A page that shows its total and then its result, each after `frames`.
fn record(user: &User, name: &str, dot: u32, [clock, total, result]: [&str; 3], frames: usize) -> String {
    let page = || {
        let page = Screen::new(WHITE).text(20, 20, 22.0, BLACK, "Harbour Books checkout");
        let page = page.text(480, 20, 18.0, BLACK, clock).rect([400, 74, 14, 14], dot);
        page.text(20, 70, 18.0, BLACK, "Payment service").text(20, 300, 18.0, BLACK, "Returns are always free")
    };
    let priced = || page().text(20, 130, 18.0, BLACK, total);
    let shots = [(page(), frames), (priced(), frames), (priced().text(20, 190, 18.0, BLACK, result), frames)];
    user.clip(name, shots).display().to_string()
}

#[tokio::test]
async fn a_fixed_error_a_total_and_a_status_dot_differ_and_pace_and_clocks_do_not() {
    let user = User::new();
    let failing = "TypeError: cart is undefined";
    let before = record(&user, "before.mp4", RED, ["10:15:07", "Total 41.00", failing], 30);
    let again = record(&user, "again.mp4", RED, ["11:42:51", "Total 41.00", failing], 70);
    let after = record(&user, "after.mp4", GREEN, ["12:03:18", "Total 47.50", "Thank you for your order"], 45);
    let same = user.json(&["compare", &before, &again]);
    assert_eq!((&same["differences"], &same["sheet"]), (&json!([]), &Value::Null));

    let compared = user.json(&["compare", &before, &after]);
    let word = |side: &Value| side.as_str().unwrap_or("-").split(" (#").next().unwrap().to_owned();
    let told = |it: &Value| format!("{}: {} > {}", word(&it["kind"]), word(&it["before"]), word(&it["after"]));
    assert_eq!(
        Vec::from_iter(compared["differences"].as_array().unwrap().iter().map(told)),
        [
            "trouble: TypeError: cart is undefined > -",
            "text: Total 41.00 > Total 47.50",
            "text: - > Thank you for your order",
            "picture: red > green"
        ]
    );
    assert_eq!([&compared["differences"][1]["a_time"], &compared["differences"][1]["b_time"]], [1.0, 1.5]);
    assert!(image::open(compared["sheet"].as_str().unwrap()).unwrap().width() >= 1280);

    let client = Client::start(&user).await;
    let reply = client.ask("compare", json!({"a": compared["a"], "b": after})).await;
    assert_eq!(reply.images.len(), 1);
    assert_has(&reply.text, &["4 differences", "error gone", "Total 41.00 → Total 47.50"]);
    user.run(&["forget", compared["a"].as_str().unwrap()]);
    assert!(!std::path::Path::new(compared["sheet"].as_str().unwrap()).exists());
    assert_has(&user.fails(&["compare", &before, "absent.mp4"]), &["absent.mp4"]);
}

#[test]
fn a_change_that_comes_later_is_no_difference_but_one_to_another_colour_or_the_other_way_is() {
    const BLUE: u32 = 0x2563eb;
    let user = User::new();
    // The dot changes just before the total comes, or just after it.
    let clip = |name: &str, [first, last]: [u32; 2], is_late: bool| {
        let page = |dot| {
            Screen::new(WHITE)
                .text(20, 20, 22.0, BLACK, "Harbour Books checkout")
                .text(20, 70, 18.0, BLACK, "Payment service")
                .text(20, 300, 18.0, BLACK, "Returns are always free")
                .rect([400, 74, 24, 24], dot)
        };
        let priced = |dot| page(dot).text(20, 130, 18.0, BLACK, "Total 41.00");
        user.clip(
            name,
            [(page(first), 30), (if is_late { priced(first) } else { page(last) }, 45), (priced(last), 60)],
        );
    };
    clip("early.mp4", [RED, GREEN], false);
    for (name, colours, count) in
        [("late.mp4", [RED, GREEN], 0), ("blue.mp4", [RED, BLUE], 1), ("back.mp4", [GREEN, RED], 1)]
    {
        clip(name, colours, true);
        let compared = user.json(&["compare", "early.mp4", name]);
        assert_eq!(compared["differences"].as_array().unwrap().len(), count, "{compared}");
    }
}

#[test]
fn signs_places_and_settings_differ_and_what_was_not_compared_is_said() {
    let user = User::new();
    let clip = |name: &str, width: u32, cells: [&str; 6]| {
        let labels = ["Balance", "Visitors", "Server", "Oslo", "Lima", "Build"];
        let row = |screen: Screen, (y, (label, cell)): (i32, (&str, &str))| {
            screen.text(20, 70 + 45 * y, 20.0, BLACK, label).text(300, 70 + 45 * y, 20.0, BLACK, cell)
        };
        let page = Screen::sized(width, 360, WHITE).text(20, 26, 20.0, BLACK, "Harbour Books accounts");
        user.clip(name, [((0..).zip(labels.into_iter().zip(cells)).fold(page, row), 30)]);
    };
    let before = ["$250.00", "1,250", "Timeout 30 s", "Pending", "Approved", "done in 0.31s"];
    clip("before.mp4", 640, before);
    clip("wider.mp4", 800, before);
    clip("after.mp4", 640, ["-$250.00", "1.250", "Timeout 5 s", "Approved", "Approved", "done in 0.28s"]);
    let compared = user.json(&["compare", "before.mp4", "after.mp4"]);
    let after = |list: &str| {
        Vec::from_iter(
            compared[list].as_array().unwrap().iter().map(|it| it["after"].as_str().unwrap().replace(' ', "")),
        )
    };
    assert_eq!(
        (after("differences"), after("incidental")),
        (["-$250.00", "1.250", "Timeout5s", "Approved"].map(String::from).into(), vec!["donein0.28s".to_owned()])
    );
    assert_eq!(compared["not_compared"], json!([]));

    assert_has(&user.run(&["compare", "before.mp4", "before.mp4", "--out", "same.png"]), &["No differences"]);
    assert!(image::open(user.path("same.png")).unwrap().width() >= 1280);
    let told = user.run(&["compare", "before.mp4", "wider.mp4"]);
    assert_has(&told, &["Nothing differs in what could be compared", "The pictures. A is 640x360 and B is 800x360"]);
}
