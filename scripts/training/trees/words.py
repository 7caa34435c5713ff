"""Whether a word is text, whether it was read exactly, and which reader wins a dispute. They are asked while a line is read,
so their cases come from still frames, through the example program `read_boxes` of the OCR crate."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from ...benchmark.product import Json, home_in
from .boxes import Box, boxes, plain
from .fitting import Example, Model
from .recordings import Case, Recording, videos

FOLDER = Path("crates/ocr/src/recognize")
PROGRAM = Path("target/debug/examples/read_boxes")
# Cyrillic, Greek, Hangul and the like are read by a later pass.
OTHER_SCRIPTS = re.compile("[\u0370-\u1fff\uac00-\ud7a3]")


def request(video: Path, time: float, places: list[list[int]], home: Path) -> str:
    """Saves a frame, unless it is there already, and returns the line that asks for its boxes to be read."""
    if not (frame := home / f"{time}.y4m").exists():
        home.mkdir(parents=True, exist_ok=True)
        # The last frame may be shown for longer than its own duration.
        held = "setpts=PTS-STARTPTS,tpad=stop=-1:stop_mode=clone,fps=1000:round=up"
        chosen = f"{held},trim=start={time},crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0"
        options = ["-vf", chosen, "-frames:v", "1", "-pix_fmt", "yuv420p"]
        subprocess.run(["ffmpeg", "-v", "error", "-i", video, *options, frame], check=True)
    header, _, planes = frame.read_bytes().partition(b"\nFRAME\n")
    frame.with_suffix(".yuv").write_bytes(planes)
    return json.dumps([str(frame.with_suffix(".yuv")), *(int(it[1:]) for it in header.split()[1:3]), places])


@cache
def stills(media: Path, homes: Path) -> list[Recording]:
    """Both readers read every labelled box."""
    subprocess.run(["cargo", "build", "--workspace", "--example", PROGRAM.name], check=True)

    def read(video: Path) -> Recording:
        frames = [(time, list(own)) for time, own in groupby(boxes().get(video.stem, []), lambda it: it.time)]
        asked = "".join(
            request(video, time, [it.place for it in own], homes / video.stem) + "\n" for time, own in frames
        )
        command = [str(PROGRAM), os.environ["SCREENMIND_MODELS"]]
        answers = subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=True).stdout
        recording = Recording(video.stem, True, {}, {}, {})
        for (_, own), row in zip(frames, answers.splitlines(), strict=True):
            for answer in json.loads(row):
                for kind, case in cases_of(answer, next(it for it in own if it.place == answer["box"])):
                    recording.cases.setdefault(kind, []).append(case)
        return recording

    with home_in(), ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(read, [video for video, _, _ in videos(media, {})]))


def cases_of(answer: Json, box: Box) -> Iterator[tuple[str, Case]]:
    if box.text is None or OTHER_SCRIPTS.search(box.text):
        return
    for it in answer["cases"]:
        yield (
            it["kind"],
            Case(box.time, (box.place[0], box.place[1]), dict(it["features"]), (box.text, *it["texts"]), box.weight),
        )


def distance(truth: str, *parts: str) -> int:
    return Levenshtein.distance(plain(truth), plain("".join(parts)))


def is_text(case: Case) -> bool:
    """It is not, if most of it is in excess of what the line says, or if nothing was read in it and the line lacks nothing there."""
    truth, before, word, after = case.texts
    if not word:
        edits = Levenshtein.editops(plain(before + after), plain(truth))
        return any(it.tag == "insert" and it.src_pos == len(plain(before)) for it in edits)
    return bool(truth) and 2 * (distance(truth, before, word, after) - distance(truth, before, after)) <= len(
        plain(word)
    )


def is_right(case: Case) -> bool:
    """The cells of a fixed-width line settle its signs, so only its letters and digits count."""
    truth, before, word, after = (
        re.sub(r"[\W_]", "", it) if case.features["is_fixed_width"] else plain(it) for it in case.texts
    )
    if word in map(plain, case.texts[0].split()):
        return True
    start, end = len(before), len(before + word)
    edits = Levenshtein.editops(before + word + after, truth)
    return not any(start <= it.src_pos < end + (it.tag == "insert") for it in edits)


def text_examples(recording: Recording) -> Iterator[Example]:
    cases = (it for kind in ("word", "piece") for it in recording.cases.get(kind, []))
    return (Example(it, is_text(it), recording, str(it.texts)) for it in cases)


def right_examples(recording: Recording) -> Iterator[Example]:
    return (
        Example(it, is_right(it), recording, str(it.texts)) for it in recording.cases.get("word", []) if is_text(it)
    )


def dispute_examples(recording: Recording) -> Iterator[Example]:
    """Where there is no text, the shorter reading is the better. Spaces decide only between readings that are equal otherwise."""
    for case in recording.cases.get("dispute", []):
        truth, before, *sides, after = case.texts
        first, second = (
            (distance(truth, before, it, after), Levenshtein.distance(truth, " ".join((before + it + after).split())))
            for it in sides
        )
        if first != second:
            yield Example(case, second < first, recording, str(case.texts))


LOOKS = "height contrast sharpness is_on_plain is_fixed_width "
WORD = dict.fromkeys(
    (
        LOOKS
        + """words line_certainty is_first is_last is_attached unread_accents is_listed width glyph_width rise drop gap_before
        gap_after pieces icon tint is_read_twice primary_certainty secondary_certainty disputed glyphs small_letters capitals digits
        signs foreign_letters wide_letters rare_signs code_signs lookalikes misfits is_prose is_piece"""
    ).split(),
    0,
) | dict.fromkeys(["certainty", "least_certainty", "choice", "line_wide_letters", "sure_wide_letters"], 1)
DISPUTE = dict.fromkeys(
    (
        LOOKS
        + """agreement primary_length secondary_length primary_kind secondary_kind primary_spaces secondary_spaces are_lookalikes
        differ_in_case kind_before kind_after primary_repeats secondary_repeats"""
    ).split(),
    0,
)
DISPUTE |= dict.fromkeys(["whole_secondary", "secondary", "lead", "least_secondary", "listed_lead", "fit_lead"], 1)
DISPUTE |= dict.fromkeys(["whole_primary", "primary", "least_primary", "primary_listed"], -1)


def model(name: str, examples: Callable[[Recording], Iterable[Example]], features: dict[str, int]) -> Model:
    return Model(name, FOLDER / f"{name}.json", examples, features, real_weight=1, trees=200, depth=5, threshold=0.5)


FUSION = model("fusion", dispute_examples, DISPUTE)
IS_TEXT = model("word_is_text", text_examples, WORD)
IS_RIGHT = model("word_is_right", right_examples, WORD)
MODELS = (FUSION, IS_TEXT, IS_RIGHT)
