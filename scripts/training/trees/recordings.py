"""Runs screenmind on the recordings that may be trained on, and collects the features that its models log."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from ...benchmark import truth
from ...benchmark.errors import BenchmarkError
from ...benchmark.generator import scenes
from ...benchmark.product import BINARY, Json, home_in
from ...benchmark.real import manifest
from ...benchmark.scorecard.sets import real_video

REAL = ("study", "study-editors", "study-glitches", "tuned", "training")
MARK = ": features "
LINE_MARK = ": line "

Seeds = dict[str, Sequence[int]]
# The scorecard uses none of these seeds.
TOURS: Seeds = {
    "forms": range(101, 111),
    "pages": range(101, 112),
    "phones": range(101, 104),
    "test-runs": range(101, 103),
}
ALL_SEEDS: Seeds = {"commands": range(89, 265), "messages": range(101, 117), **TOURS}


@dataclass(frozen=True)
class Case:
    """One question that a model was asked."""

    time: float
    point: tuple[int, int]
    features: dict[str, float]
    # For a case from a labelled box: its true text, and then the texts of `recognize::cases::Case`.
    texts: tuple[str, ...] = ()
    # How many cases it stands for.
    weight: int = 1
    # For a case of the models of lines: the line, as a session would have it.
    line: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Recording:
    name: str
    is_real: bool
    truth: truth.Truth
    session: Json
    # By the model's name.
    cases: dict[str, list[Case]]


def logged(log: str) -> dict[str, list[Case]]:
    found: dict[str, dict[str, Case]] = {}
    for line in (it.partition(MARK)[2] for it in log.splitlines() if MARK in it):
        name, time, (x, y), features = json.loads(line)
        # A command may interpret its session more than once.
        found.setdefault(name, {})[line] = Case(time, (x, y), dict(features))
    return {name: list(cases.values()) for name, cases in found.items()}


def logged_lines(log: str) -> list[Case]:
    rows = (json.loads(it.partition(LINE_MARK)[2]) for it in log.splitlines() if LINE_MARK + "[" in it)
    return [Case(line["start"], (line["box"][0], line["box"][1]), dict(features), line=line) for features, line in rows]


def videos(media: Path, seeds_by_scene: Seeds) -> Iterator[tuple[Path, bool, truth.Truth]]:
    for entry in (it for name in REAL for it in manifest.entries(name)):
        yield real_video(entry, media), True, entry.truth
    for name, seeds in seeds_by_scene.items():
        for video in (it for seed in seeds for it in scenes.videos(name, seed, media / "generated")):
            yield video, False, truth.load(truth.beside(video))


def watched(video: Path, is_real: bool, known: truth.Truth, home: Path) -> Recording:
    """The frame pass runs once for each home, so its log is kept there. Empty the folder after changing that pass."""
    environment = os.environ | {"SCREENMIND_HOME": str(home), "SCREENMIND_LOG": "trace", "NO_COLOR": "1"}
    first_log = home / "frame-pass.log"
    asked = ["read", "latest", "--view", "errors"] if first_log.exists() else ["watch", str(video), "--force"]
    done = subprocess.run([BINARY, *asked, "--json"], env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchmarkError(f"{video.name}: {done.stderr[-300:]}")
    if not first_log.exists():
        first_log.write_text(done.stderr)
    cases = logged(done.stderr) | {"lines": logged_lines(first_log.read_text())}
    return Recording(video.stem, is_real, known, json.loads(done.stdout), cases)


def recordings(media: Path, homes: Path, seeds: Seeds) -> list[Recording]:
    listed = list(videos(media, seeds))
    for video, _, known in listed:
        with home_in(homes / video.stem, mask_secrets="document" not in known):
            pass
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda it: watched(it[0], it[1], it[2], homes / it[0].stem), listed))


def with_lines(recording: Recording, model: str) -> Iterator[tuple[Case, Json]]:
    """The cases of a model that is asked about lines, each with its line."""
    places = {
        (it["start"], (x + x + width) // 2, (y + y + height) // 2): it
        for it in recording.session["text"]
        for x, y, width, height in [it["box"]]
    }
    for case in recording.cases.get(model, []):
        if line := places.get((round(case.time, 3), *case.point)):
            yield case, line
