//! Each system's input of ffmpeg's for the microphone and for the system's own sound.

use anyhow::{Context, Result};
use regex::regex;

use crate::base::task::Task;
use crate::media::child::{Child, any_line};
use crate::media::programs::FFMPEG;
use crate::session::capture::AudioSource;

/// macOS and Windows offer their own sound only through a loopback device. These are in the names of the usual ones.
const LOOPBACKS: [&str; 5] = ["blackhole", "loopback", "stereo mix", "virtual-audio-capturer", "cable output"];

/// ffmpeg's arguments. `chosen` is the name of a device, and otherwise the default is taken.
pub fn input(source: AudioSource, chosen: Option<&str>, task: &Task) -> Result<Vec<String>> {
    let system = std::env::consts::OS;
    let name = match (chosen, system, source) {
        (Some(name), "macos" | "windows", _) => name.to_owned(),
        (_, "macos", AudioSource::Microphone) => "default".to_owned(),
        (_, "macos" | "windows", _) => pick(source, &listed(system, task)?).context("there is no such device")?,
        _ => {
            let kind = if chosen.is_none() && source == AudioSource::System { "-sinks" } else { "-sources" };
            let mut command = FFMPEG.command()?;
            let listed = Child::spawn(command.args(["-v", "error", kind, "pulse"]), task, any_line)?.printed()?;
            pulse_source(source, chosen, &listed)?
        }
    };
    // Small buffers, since sound is timed by its arrival.
    let (options, name) = match system {
        "macos" => ("-f avfoundation -i", format!("none:{name}")),
        "windows" => ("-f dshow -audio_buffer_size 20 -i", format!("audio={name}")),
        _ => ("-f pulse -name screenmind -channels 1 -fragment_size 1920 -i", name),
    };
    Ok(options.split(' ').map(str::to_owned).chain([name]).collect())
}

pub fn cure(source: AudioSource) -> String {
    let (what, key) = match (source, std::env::consts::OS) {
        (AudioSource::Microphone, "macos") => {
            ("Allow your terminal or client under System Settings > Privacy & Security > Microphone", "microphone")
        }
        (AudioSource::Microphone, "windows") => {
            ("Let desktop apps use it under Settings > Privacy & security > Microphone", "microphone")
        }
        (AudioSource::Microphone, _) => (
            "Check that PipeWire or PulseAudio runs, and choose and unmute an input in the sound settings",
            "microphone",
        ),
        (_, "macos") => {
            ("Install BlackHole (`brew install blackhole-2ch`) and send the output through it", "system_audio")
        }
        (_, "windows") => ("Enable Stereo Mix among the recording devices, or install VB-Cable", "system_audio"),
        _ => ("Check that PipeWire or PulseAudio runs, and that something plays on the default output", "system_audio"),
    };
    format!("{what}, or set {key}_device in config.json.")
}

/// What ffmpeg logs when it is asked for its devices.
fn listed(system: &str, task: &Task) -> Result<String> {
    let (sender, lines) = crossbeam_channel::unbounded();
    let mut command = FFMPEG.command()?;
    command.args(["-hide_banner", "-f", if system == "macos" { "avfoundation" } else { "dshow" }]);
    command.args(["-list_devices", "true", "-i", "none"]);
    // It always ends as a failure.
    let _ = Child::spawn(&mut command, task, move |line| sender.send(format!("{line}\n")).ok().and(None))?.printed();
    Ok(lines.try_iter().collect())
}

/// PipeWire gives the microphone for any name that it does not know, `@DEFAULT_MONITOR@` included.
fn pulse_source(source: AudioSource, chosen: Option<&str>, listed: &str) -> Result<String> {
    let devices = Vec::from_iter(regex!(r"(?m)^([* ]) (\S+) \[").captures_iter(listed).map(|found| found.extract().1));
    let is_wanted = |[mark, name]: &&[&str; 2]| chosen.map_or(*mark == "*", |chosen| chosen == *name);
    let [_, name] = devices.iter().find(is_wanted).with_context(|| match &devices[..] {
        [] => "there is no such device".to_owned(),
        _ => format!("there is no such device among {}", Vec::from_iter(devices.iter().map(|it| it[1])).join(", ")),
    })?;
    Ok(if chosen.is_none() && source == AudioSource::System { format!("{name}.monitor") } else { (*name).to_owned() })
}

fn pick(source: AudioSource, listed: &str) -> Option<String> {
    let audio = listed.split_once("audio devices:").map_or(listed, |(_, audio)| audio);
    let names = regex!(r#"(?m)\] (?:\[\d+\] (.+)|"(.+)" \(audio\))$"#).captures_iter(audio);
    let is_loopback = |name: &str| LOOPBACKS.iter().any(|part| name.to_lowercase().contains(part));
    let mut names = names.map(|found| found.extract::<1>().1[0]);
    names.find(|name| is_loopback(name) == (source == AudioSource::System)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_pulse_device_is_opened() {
        let listed = "Auto-detected sinks for pulse:\n  hdmi [HDMI] (none)\n* speakers [Speakers] (none)\n";
        assert_eq!(pulse_source(AudioSource::System, None, listed).unwrap(), "speakers.monitor");
        assert_eq!(pulse_source(AudioSource::System, Some("hdmi"), listed).unwrap(), "hdmi");
        assert!(pulse_source(AudioSource::System, Some("hdm"), listed).is_err());
    }

    #[test]
    fn a_loopback_device_is_the_system_and_never_the_microphone() {
        let mac = "[a @ 1] AVFoundation video devices:\n[a @ 1] [0] Camera\n[a @ 1] AVFoundation audio devices:\n\
                   [a @ 1] [0] BlackHole 2ch\n[a @ 1] [1] Headset\n";
        let windows = "[d @ 1] \"Camera\" (video)\n[d @ 1] \"Stereo Mix (HD)\" (audio)\n[d @ 1] \"Headset\" (audio)\n";
        for (listed, loopback) in [(mac, "BlackHole 2ch"), (windows, "Stereo Mix (HD)")] {
            let picked = [AudioSource::Microphone, AudioSource::System].map(|source| pick(source, listed).unwrap());
            assert_eq!(picked, ["Headset", loopback]);
        }
        assert_eq!(pick(AudioSource::System, "[d @ 1] \"Headset\" (audio)\n"), None);
    }
}
