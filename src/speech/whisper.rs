//! Whisper, in process.

use std::ffi::c_void;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperSegment, WhisperState,
};

use crate::base::language::Language;
use crate::base::task::Task;
use crate::base::time::to_millisecond;
use crate::session::speech::Segment;
use crate::speech::RATE;
use crate::speech::voice::Window;

/// The encoder's positions, at 50 a second. ggml's fast kernels need a multiple of 16, which all 1,500 are not.
const FULL_CONTEXT: u32 = 1488;
/// A short window is encoded in part, which saves most of its cost, but below this Whisper stutters.
const LEAST_CONTEXT: u32 = 512;
/// A window is taken to be all in one language if that is this probable, and its words are this likely.
const SURE: f32 = 0.9;
const LIKELY: f32 = -0.6;
/// So many seconds of voice that gave no words are told of.
const SHORTEST_UNCLEAR: f64 = 2.5;
/// Another language must be at least this probable, and twice as probable as the usual one.
const CLEAR: f32 = 0.3;
/// In seconds of voice. The language of less cannot be told.
const SHORTEST_UTTERANCE: f64 = 1.5;

/// A language, as Whisper names it.
type Code = &'static str;

pub struct Whisper {
    state: WhisperState,
    context: WhisperContext,
    /// The one asked for, or else the last one heard.
    language: Option<Code>,
    is_language_fixed: bool,
}

/// What Whisper makes of the audio as a whole, before it writes anything.
struct Opening {
    no_speech: f32,
    /// Each with its probability, the likeliest first.
    languages: Vec<(Code, f32)>,
}

#[derive(Default)]
pub struct Transcribed {
    pub segments: Vec<Segment>,
    /// When a voice began of which no words could be made.
    pub unclear: Vec<f64>,
}

struct Heard {
    said: Transcribed,
    language: Code,
    opening: Opening,
    /// Of any segment, kept or not.
    least_likelihood: f32,
}

/// A stretch in one language.
struct Part {
    window: Window,
    language: Code,
    is_sure: bool,
}

impl Whisper {
    /// Without a language, it is detected, and followed when it changes.
    pub fn load(model: &Path, language: Option<&Language>) -> Result<Self> {
        #[cfg(target_arch = "x86_64")]
        anyhow::ensure!(
            is_x86_feature_detected!("avx2") || option_env!("GGML_NATIVE") == Some("ON"),
            "This build of Whisper needs a processor with AVX2. Build one for this machine with install.sh"
        );
        whisper_rs::install_logging_hooks();
        let known = |language: &Language| {
            let id = whisper_rs::get_lang_id(language.code())
                .with_context(|| format!("Whisper does not know the language {:?}", language.code()));
            id.map(whisper_rs::get_lang_str)
        };
        let language = language.map(known).transpose()?.flatten();
        let mut options = WhisperContextParameters::default();
        // On a CPU it is slower.
        options.flash_attn(cfg!(any(feature = "metal", feature = "cuda", feature = "vulkan")));
        let damaged = |_| {
            anyhow!(
                "{} is damaged or is not a Whisper model in ggml format. Remove it with `screenmind models remove`, or set whisper_model",
                model.display()
            )
        };
        let context = WhisperContext::new_with_params(model, options).map_err(damaged)?;
        let language = if context.is_multilingual() { language } else { Some("en") };
        Ok(Self { state: context.create_state()?, context, language, is_language_fixed: language.is_some() })
    }

    /// Each segment has its language.
    pub fn transcribe(&mut self, window: &Window, threads: usize, task: &Task) -> Result<Transcribed> {
        let whole = self.hear(window, self.language, threads, task)?;
        let is_in_one_language = whole.opening.probability(whole.language) >= SURE
            && whole.least_likelihood >= LIKELY
            && window.unheard(&whole.said.segments, SHORTEST_UTTERANCE).next().is_none();
        let (mut said, mut language) = (whole.said, whole.language);
        if !self.is_language_fixed && !is_in_one_language {
            let parts = self.parts_by_language(window, language, threads, task)?;
            if parts.iter().any(|part| part.language != language) {
                said = Transcribed::default();
                for part in parts {
                    let heard = self.hear(&part.window, Some(part.language), threads, task)?;
                    language = heard.language;
                    said.segments.extend(heard.said.segments);
                    said.unclear.extend(heard.said.unclear);
                }
            }
        }
        self.language = if said.segments.is_empty() { self.language } else { Some(language) };
        Ok(said)
    }

    /// Whisper writes a window in one language, and translates or skips what is in another. So each utterance is
    /// identified by itself. One in doubt is joined by those after it, up to the next that is surely in `usual`.
    fn parts_by_language(&mut self, window: &Window, usual: Code, threads: usize, task: &Task) -> Result<Vec<Part>> {
        let mut parts: Vec<Part> = Vec::new();
        for utterance in window.utterances(SHORTEST_UTTERANCE) {
            let next = self.identify(utterance, usual, threads, task)?;
            let joins = |last: &&mut Part| match last.is_sure {
                true => next.is_sure && next.language == last.language,
                false => !(next.is_sure && next.language == usual),
            };
            match parts.last_mut().filter(joins) {
                Some(last) => last.window.append(next.window),
                None => parts.push(next),
            }
        }
        let settle =
            |part: Part| if part.is_sure { Ok(part) } else { self.identify(part.window, usual, threads, task) };
        parts.into_iter().map(settle).collect()
    }

    /// Too little speech, or too little difference, leaves it in the `usual` language.
    fn identify(&mut self, window: Window, usual: Code, threads: usize, task: &Task) -> Result<Part> {
        let mut params = params(&window, Some(usual), threads);
        // Only the encoder's work is wanted.
        params.set_max_tokens(1);
        params.set_single_segment(true);
        params.set_no_timestamps(true);
        params.set_temperature_inc(0.0);
        self.run(params, &window, task)?;
        let opening = self.opening(threads)?;
        let (best, probability) = opening.languages[0];
        let is_clear = probability >= CLEAR.max(2.0 * opening.probability(usual))
            && window.voice_seconds() >= SHORTEST_UTTERANCE / 2.0;
        Ok(Part {
            window,
            language: if is_clear { best } else { usual },
            is_sure: (is_clear || best == usual) && probability >= SURE,
        })
    }

    fn run(&mut self, mut params: FullParams, window: &Window, task: &Task) -> Result<()> {
        let mut samples = window.samples();
        samples.resize(samples.len().max(RATE + RATE / 10), 0.0);
        // whisper-rs's safe setter for this is unsound.
        unsafe extern "C" fn is_cancelled(task: *mut c_void) -> bool {
            // SAFETY: this is the pointer given below.
            unsafe { &*task.cast::<Task>() }.check().is_err()
        }
        // SAFETY: `task` outlives the call to `full`, and is only read.
        unsafe {
            params.set_abort_callback(Some(is_cancelled));
            params.set_abort_callback_user_data(std::ptr::from_ref(task).cast_mut().cast());
        }
        let result = self.state.full(params, &samples);
        task.check()?;
        result.map(drop).context("Whisper failed")
    }

    fn hear(&mut self, window: &Window, language: Option<Code>, threads: usize, task: &Task) -> Result<Heard> {
        self.run(params(window, language, threads), window, task)?;
        let language = language.or(whisper_rs::get_lang_str(self.state.full_lang_id_from_state())).unwrap_or("en");
        let opening = self.opening(threads)?;
        let (mut segments, mut invented): (Vec<Segment>, _) = (Vec::new(), Vec::new());
        let (mut least_likelihood, mut has_notes) = (0f32, false);
        for segment in self.state.as_iter() {
            let text = segment.to_str_lossy()?.split_whitespace().collect::<Vec<_>>().join(" ");
            let (start, end) = (segment.start_timestamp() as f64 / 100.0, segment.end_timestamp() as f64 / 100.0);
            let likelihood = self.likelihood(&segment);
            least_likelihood = least_likelihood.min(likelihood);
            has_notes |= !has_words(&text);
            // Having once written something, Whisper repeats it with great confidence.
            let is_loop = invented.contains(&text)
                || segments.iter().rev().take_while(|earlier| earlier.text == text).count() >= 2;
            if is_loop || likelihood < least_believed(&text, end - start, opening.no_speech) {
                invented.push(text);
                continue;
            }
            let place = window.locate(start, end).filter(|_| has_words(&text));
            segments.extend(place.map(|(start, end)| Segment {
                language: Some(language.to_owned()),
                ..Segment::new(to_millisecond(start), to_millisecond(end), text)
            }));
        }
        let is_speech = !has_notes && (opening.no_speech <= 0.5 || !segments.is_empty());
        let unclear = window.unheard(&segments, SHORTEST_UNCLEAR).filter(|_| is_speech).collect();
        Ok(Heard { said: Transcribed { segments, unclear }, language, opening, least_likelihood })
    }

    /// The mean log probability of a segment's words.
    fn likelihood(&self, segment: &WhisperSegment) -> f32 {
        let tokens = (0..segment.n_tokens()).filter_map(|at| segment.get_token(at));
        let words: Vec<f32> = tokens
            .filter(|token| token.token_id() < self.context.token_eot())
            .map(|token| token.token_data().plog)
            .collect();
        words.iter().sum::<f32>() / words.len() as f32
    }

    /// For the audio last encoded. Whisper tells it after the first token of the prompt; whisper.cpp reads
    /// it after the last, where it is always near zero.
    fn opening(&mut self, threads: usize) -> Result<Opening> {
        self.state.decode(&[self.context.token_sot()], 0, threads)?;
        let logits = self.state.get_logits()?;
        let share = |own: f32, all: &[f32]| 1.0 / all.iter().map(|logit| (logit - own).exp()).sum::<f32>();
        // The languages' tokens lie between these two.
        let spoken = &logits[self.context.token_sot() as usize + 1..self.context.token_translate() as usize];
        let language = |(&logit, id)| Some((whisper_rs::get_lang_str(id)?, share(logit, spoken)));
        let mut languages: Vec<_> = spoken.iter().zip(0..).filter_map(language).collect();
        languages.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Opening { no_speech: share(logits[self.context.token_nosp() as usize], logits), languages })
    }
}

impl Opening {
    fn probability(&self, language: &str) -> f32 {
        self.languages.iter().find(|(other, _)| *other == language).map_or(0.0, |&(_, probability)| probability)
    }
}

fn params(window: &Window, language: Option<Code>, threads: usize) -> FullParams<'static, 'static> {
    let mut params = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
    params.set_n_threads(threads as i32);
    // `set_detect_language` would detect it and then stop.
    params.set_language(Some(language.unwrap_or("auto")));
    let context = ((window.seconds() * 50.0) as u32 + 128).next_multiple_of(16).clamp(LEAST_CONTEXT, FULL_CONTEXT);
    params.set_audio_ctx(context as i32);
    params.set_print_progress(false);
    // With the text so far as a prompt, one invention is repeated for minutes.
    params.set_no_context(true);
    params
}

/// The least mean log probability at which a segment is kept. Where Whisper doubts that there is speech, what it
/// invents is a few words over a long time, so a whole sentence at the pace of speech is believed sooner.
fn least_believed(text: &str, seconds: f64, no_speech: f32) -> f32 {
    let is_sentence = text.len() >= 25 && text.len() as f64 >= 8.0 * seconds;
    match no_speech {
        ..=0.5 => -1.6,
        _ if is_sentence => -1.0,
        _ => -0.4,
    }
}

/// False for a note such as `[Music]`, `(wind)` or `*click*`.
fn has_words(text: &str) -> bool {
    let mut depth = 0;
    let is_spoken = |c: char| {
        match c {
            '[' | '(' | '（' | '【' => depth += 1,
            ']' | ')' | '）' | '】' => depth -= 1,
            '*' => depth = 1 - depth,
            _ => {}
        }
        depth == 0 && c.is_alphanumeric()
    };
    text.chars().any(is_spoken)
}

#[cfg(test)]
mod tests {
    use super::has_words;

    #[test]
    fn notes_about_sounds_are_not_words() {
        assert!(["[Music]", "(wind blowing)", "*click*", "♪ ♪", "..."].iter().all(|note| !has_words(note)));
        assert!(["Yes.", "[Music] Welcome back", "two * three", "你好"].iter().all(|words| has_words(words)));
    }

    #[test]
    fn an_ordinary_build_takes_nothing_special_from_its_machine() {
        let built_for = whisper_rs::print_system_info();
        assert!(!["AVX512", "VNNI", "AMX"].iter().any(|special| built_for.contains(special)), "{built_for}");
    }
}
