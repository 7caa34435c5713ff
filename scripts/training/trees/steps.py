"""Whether a click, a drag or a scroll happened."""

import math
from collections.abc import Iterator
from pathlib import Path

from ...benchmark.truth import Action
from .fitting import Example, Model
from .recordings import TOURS, Case, Recording

# A click shows from this many seconds before its label to this many after it, if nothing shows sooner.
EARLY, SOON, LATE = 0.25, 0.45, 1.0
# How far a press may be from its label, as a share of the picture's longer side.
REACH = 0.05
# The seeds of `changes` in which a box is ticked by its label.
TICKED = [*range(3011, 3036, 12), *range(4007, 4044, 12), *range(5003, 5052, 12)]


def kind_of(case: Case) -> str:
    return "drag" if case.features["is_drag"] else "scroll" if case.features["is_scroll"] else "click"


def is_at(case: Case, action: Action, recording: Recording) -> bool:
    side = max(recording.session["source"]["width"], recording.session["source"]["height"])
    return "x" not in action or math.dist(case.point, (action["x"], action["y"])) <= max(40, REACH * side)


def showing(action: Action, cases: list[Case], recording: Recording) -> list[Case]:
    """The cases of which any one would tell the action."""
    own, at = [it for it in cases if kind_of(it) == action["kind"]], action["at"]
    if action["kind"] != "click":
        end = action.get("end", at)
        return [it for it in own if it.time <= end + SOON and at - SOON <= it.time + it.features["duration"]]
    near = [it for it in own if at - EARLY <= it.time <= at + LATE and is_at(it, action, recording)]
    return [it for it in near if it.time <= max(at + SOON, min(it.time for it in near))]


def examples(recording: Recording) -> Iterator[Example]:
    if "actions" not in recording.truth:
        return
    cases, bags = recording.cases.get("steps", []), dict[int, str]()
    for action in recording.truth["actions"]:
        bags |= {id(it): f"{recording.name} {action['at']}" for it in showing(action, cases, recording)}
    for case in cases:
        yield Example(case, id(case) in bags, recording, kind_of(case), bags.get(id(case)))


RISING = """has_crosshair outlasts_pointer was_highlighted area_soon area_later new_lines gone_lines dragged_frames
dragged_share dragged_a_row changing_share is_pointed_at finger_moved scroll_steps dot_places dot_rows crosshair_places
ticks_box"""
FALLING = """on_crossing undone_on_leaving undoes_hover alike has_typed_here text_gap dot_size is_log
travel_just_before undone_share until_typing"""
EITHER = """is_drag is_scroll duration is_finger has_dot held moved has_pointer since_touch pointer_samples halo_places
halos_a_dwell frame_interval gap gap_down width height final_height off_centre own_area area lasted undone_after
since_change since_near since_large until_near until_large area_before scrolled_lines since_typing waited stayed_on
travel_before travel_after pointer_shape since_halo changes_in_dwell area_in_dwell area_in_rest_of_dwell has_caret
dragged_before dragged_after stayed_share scrolled_share vertical_share"""

MODEL = Model(
    "steps",
    Path("crates/story/src/steps/choice.json"),
    examples,
    dict.fromkeys(RISING.split(), 1) | dict.fromkeys(FALLING.split(), -1) | dict.fromkeys(EITHER.split(), 0),
    real_weight=2,
    trees=800,
    learning_rate=0.05,
    depth=6,
    threshold=0.5,
    seeds={"commands": range(89, 105), "minimal": range(101, 201), "changes": TICKED, **TOURS},
)
