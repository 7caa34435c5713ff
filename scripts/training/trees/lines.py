"""Whether a line is legible text, and whether it was read exactly."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rapidfuzz import fuzz

from ...benchmark.product import Json
from ...benchmark.truth import Span
from .boxes import Box, boxes, plain
from .fitting import Example, Model
from .recordings import ALL_SEEDS, Case, Recording

FOLDER = Path("crates/ocr/src/track")
# The least likeness, from 0 to 100, of a legible reading to the truth.
LEGIBLE = 70
# A reading of this score and several letters is not garbled beyond recognition.
SURE = 92
# The share of a line's box that must lie in a labelled one.
WITHIN = 0.8


def place_at(line: Json, time: float) -> list[int]:
    return list([line, *(it for it in line.get("moves", []) if it["time"] <= time)][-1]["box"])


def share_in(box: list[int], other: list[int]) -> float:
    across, down = (min(box[at] + box[at + 2], other[at] + other[at + 2]) - max(box[at], other[at]) for at in (0, 1))
    return max(across, 0) * max(down, 0) / max(box[2] * box[3], 1)


def likeness(text: str, truth: str) -> float:
    """To the nearest run of whole words, since a row may be found in several pieces."""
    words = [plain(it) for it in truth.split()]
    runs = ("".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1))
    return max((fuzz.ratio(plain(text), run) for run in runs), default=0)


def in_box(case: Case, box: Box) -> float | None:
    """The likeness of a line to the labelled box that holds it. None where the label does not tell."""
    text, is_sure = case.line["text"], case.features["score"] >= SURE
    if box.text is None:
        return None if is_sure else 0
    alike = likeness(text, box.text)
    # A line's times are not exact to the frame, so another may be in its place while the text scrolls.
    return None if box.text and alike < LEGIBLE and is_sure and len(text) > 3 else alike


def on_page(line: Json, spans: list[Span]) -> float | None:
    """The same for the exact truth, which leaves out what moves fast and some states of typing."""
    time = line["read_at"] if line["start"] <= line["read_at"] < line["end"] else line["start"]
    own, text = place_at(line, time), plain(line["text"])
    shown = [it for it in spans if it["start"] <= time + 0.002 < it["end"]]
    there = [it for it in shown if max(share_in(own, it["box"]), share_in(it["box"], own)) > 0.3]
    if not there:
        return 0 if line["end"] - line["start"] >= 0.5 and len(text) < 8 else None
    truth = " ".join(it["text"] for it in sorted(there, key=lambda it: it["box"][0]))
    alike = likeness(text, truth)
    is_part = any(it["role"] in ("partial", "typing") for it in there) or not 0.5 < len(text) / len(plain(truth)) < 1.3
    return None if alike < 100 and is_part and fuzz.partial_ratio(text, plain(truth)) >= 90 else alike


def judged(recording: Recording) -> Iterator[tuple[Case, float, str]]:
    """Each case with its likeness to the truth, and a note."""
    for case in recording.cases.get("lines", []):
        line = case.line
        for box in (it for it in boxes().get(recording.name, []) if line["start"] <= it.time < line["end"]):
            own = place_at(line, box.time)
            is_inside = share_in(own, box.place) >= WITHIN and 3 * own[3] > 2 * box.place[3]
            if is_inside and (alike := in_box(case, box)) is not None:
                yield replace(case, weight=box.weight), alike, f"{line['text']!r} for {box.text!r}"
                break
        if "text" in recording.truth and (alike := on_page(line, recording.truth["text"])) is not None:
            yield case, alike, line["text"]


def legible_examples(recording: Recording) -> Iterator[Example]:
    return (Example(case, alike >= LEGIBLE, recording, note) for case, alike, note in judged(recording))


def right_examples(recording: Recording) -> Iterator[Example]:
    return (Example(case, alike == 100, recording, note) for case, alike, note in judged(recording))


RISING = """score least_letter least_character first_certainty contrast is_on_plain still lasted sharpness any_is_text
rightly_kept all_are_right"""
FALLING = """has_doubt letter_edits edits is_in_chroma dissent is_occluded abuts_edge is_remnant
letters_among_digits digits_among_letters inner_capitals lone_signs starts_with_sign rare_signs
lone_words lone_share rivalled_words"""
EITHER = "is_on_grid letters is_in_other_script height length glyph_width is_mark has_moved digits brackets short_words"
FEATURES = dict.fromkeys(RISING.split(), 1) | dict.fromkeys(FALLING.split(), -1) | dict.fromkeys(EITHER.split(), 0)
SEEDS = {
    **ALL_SEEDS,
    "commands": range(89, 140),
    "editors": range(101, 107),
    "hard": range(103, 109),
    "drawn": range(101, 105),
}

IS_LEGIBLE, IS_RIGHT = (
    Model(
        name,
        FOLDER / f"{name}.json",
        examples,
        FEATURES,
        real_weight=3,
        trees=200,
        depth=4,
        threshold=threshold,
        seeds=SEEDS,
    )
    for name, examples, threshold in (
        ("line_is_legible", legible_examples, 0.5),
        ("line_is_right", right_examples, 0.695),
    )
)
