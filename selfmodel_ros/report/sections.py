"""From a run's files to what each section of its report shows. Angles leave here in degrees."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from selfmodel_ros.body.model import FACES, Body, objective_error
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.report.charts import Series, agreement_chart, line_chart, miss_chart
from selfmodel_ros.report.findings import way_of
from selfmodel_ros.report.scene import COLORS, Box, boxes_of, earlier_boxes, moment, moved, on_floor
from selfmodel_ros.runs.words import UNSURE, percent, pose_text

Section = dict[str, Any]

LISTED_TRIALS = 200  # the table stops here; trials.csv has them all
_PLOTTED_TRIALS = 1000
_RIVAL_PLACES = 4  # more outlines would hide the body
_FRAME_RATE = 25


def body_view(belief: Belief, history: Sequence[Mapping[str, Any]]) -> Section:
    """Each earlier guess, and last the best body with the other places that its unsure parts may have."""
    body, earlier = belief.best, [entry for entry in history if entry["actions"] < belief.actions]
    frames = [
        _frame(on_floor(earlier_boxes(body, entry)), moment(entry["actions"], entry["confidence"]))
        for entry in earlier
    ]
    boxes = boxes_of(body, [part.face for part in belief.parts], np.zeros(len(body)))
    resting = on_floor(boxes)
    rivals = moved(_rival_places(belief), resting[0].center, np.eye(3))
    last = _frame(resting, moment(belief.actions, belief.confidence) if history else "as given")
    return {"frames": [*frames, last | {"ghosts": list(map(_box, rivals))}]}


def diagnosed_view(body: Body, before: Body, faulty: Collection[int]) -> Section:
    """The body as it is now, with the outline of what it has lost."""
    flat = np.zeros(len(body))
    resting = on_floor(boxes_of(body, commands=flat, faulty=faulty))
    changed = [
        box for box in boxes_of(before, commands=flat, faulty=faulty) if box.number in {*faulty, *body.lost}
    ]
    ghosts = moved(changed, resting[0].center, np.eye(3))
    return {"frames": [_frame(resting, "") | {"ghosts": list(map(_box, ghosts))}]}


def gait_view(body: Body, gait: Gait, faulty: Collection[int]) -> Section:
    """The walk as PyBullet plays it; where that is not installed, one stride of the joints in the air."""
    try:
        from selfmodel_ros.gait.replay import film
    except SelfModelError:
        poses = gait.at(np.arange(0, gait.stride, 1 / _FRAME_RATE))
        scenes = [on_floor(boxes_of(body, commands=pose, faulty=faulty)) for pose in poses]
        return {
            "frames": [_frame(boxes, "joints only: no PyBullet") for boxes in scenes],
            "rate": _FRAME_RATE,
        }

    from scipy.spatial.transform import Rotation

    times, positions, quaternions, poses = film(body, gait, strides=3, rate=_FRAME_RATE)
    rotations, frames = Rotation.from_quat(quaternions).as_matrix(), []
    for time, position, rotation, pose in zip(times, positions, rotations, poses, strict=True):
        boxes = moved(boxes_of(body, commands=pose, faulty=faulty), position, rotation)
        frames.append(_frame(boxes, f"{time:.1f} s, {np.hypot(*position[:2]):.2f} m"))
    return {"frames": frames, "rate": _FRAME_RATE}


def part_rows(belief: Belief) -> list[Section]:
    body = belief.best
    return [
        {
            "number": number,
            "name": body.boxes[number].name,
            "place": f"{f'part {joint.parent}' if joint.parent else 'trunk'}, {FACES[joint.face]}",
            "way": way_of(joint, joint.direction),
            "zero": f"{np.degrees(joint.zero):z.1f}°",
            "sure": percent(sure.face),
            "spread": f"{100 * sure.spread:.1f} cm",
            "unsure": sure.face < UNSURE,
        }
        for number, (joint, sure) in enumerate(zip(body.joints, belief.parts, strict=True), 1)
    ]


def truth_text(body: Body, truth: Body) -> str:
    wrong = [
        str(at)
        for at, pair in enumerate(zip(body.structure, truth.structure, strict=True), 1)
        if len({*pair}) > 1
    ]
    verdict = (
        f"these parts are misplaced: {', '.join(wrong)}" if wrong else "every part is in its right place"
    )
    error = 100 * objective_error(body, truth)
    return f"Against the simulated robot, {verdict}; the mean error is {error:.2f} cm."


def convergence(history: Sequence[Mapping[str, Any]], truth: Body | None) -> list[Section]:
    if len(history) < 2:
        return []
    actions = [entry["actions"] for entry in history]

    def over_parts(name: str, key: str) -> Series:
        return Series(
            name, actions, [100 * float(np.mean([p[key] for p in entry["parts"]])) for entry in history]
        )

    sureness = [Series("whole body", actions, [100 * entry["confidence"] for entry in history])]
    distances = [over_parts("candidates' spread", "spread")]
    if truth is not None:
        gaps = np.array([entry["flat_centers"] for entry in history]) - truth.flat_centers()
        distances.append(Series("true error", actions, list(100 * np.linalg.norm(gaps, axis=2).mean(axis=1))))
    return [
        line_chart("Confidence, %", "actions", [*sureness, over_parts("average part", "face")], top=100),
        line_chart("Parts' places, cm", "actions", distances),
    ]


def agreement(title: str, trials: Mapping[int, Trial], predicted: Mapping[int, Array]) -> list[Section]:
    """A chart of predicted against measured tilt, if any row has both."""
    rows, measured, expected = _paired(trials, predicted)
    if not len(rows):
        return []
    errors = np.abs(measured - expected)
    note = (
        f"The median difference is {np.median(errors):.2f}°;"
        f" the largest is {errors.max():.1f}°, at action {rows[errors.max(axis=1).argmax()]}."
    )
    series = _points(measured, expected, rows, measured, expected)
    return [agreement_chart(title, "measured, °", series) | {"note": note}]


def fit(trials: Mapping[int, Trial], predicted: Mapping[int, Array]) -> list[Section]:
    """The agreement, and beside it each action's miss, in which a wild reading or a drift stands out."""
    rows, measured, expected = _paired(trials, predicted)
    if not len(rows):
        return []
    series = _points(np.column_stack([rows, rows]), measured - expected, rows, measured, expected)
    return [
        *agreement("Predicted tilt, °", trials, predicted),
        miss_chart("Measured minus predicted, °", "action", series),
    ]


def _paired(trials: Mapping[int, Trial], predicted: Mapping[int, Array]) -> tuple[Array, Array, Array]:
    rows = [row for row in predicted if trials[row].ok]
    tilts = np.degrees(np.array([(trials[row].tilt, predicted[row]) for row in rows]).reshape(-1, 2, 2))
    return np.array(rows), tilts[:, 0], tilts[:, 1]


def _points(x: Array, y: Array, rows: Array, measured: Array, expected: Array) -> list[Series]:
    """Roll and pitch. Of a long recording, the rows that fit worst and an even sample of the others."""
    worst_first, half = np.argsort(-np.abs(measured - expected).max(axis=1)), _PLOTTED_TRIALS // 2
    shown = np.union1d(worst_first[:half], worst_first[:: math.ceil(len(rows) / half)])
    note = "action {}: {:z.1f}° read, {:z.1f}° predicted".format
    return [
        Series(
            name,
            x[shown, at].tolist(),
            y[shown, at].tolist(),
            list(map(note, rows[shown], measured[shown, at], expected[shown, at])),
        )
        for at, name in enumerate(("roll", "pitch"))
    ]


def trial_rows(trials: Mapping[int, Trial], predicted: Mapping[int, Array]) -> list[Section]:
    def pair(tilt: Any) -> str:
        return "" if tilt is None else "{:z.1f}°, {:z.1f}°".format(*np.degrees(tilt))

    return [
        {
            "row": row,
            "phase": trial.phase,
            "command": pose_text(trial.command),
            "measured": pair(trial.tilt) or f"abandoned: {trial.status}",
            "predicted": pair(predicted.get(row)),
        }
        for row, trial in list(trials.items())[:LISTED_TRIALS]
    ]


def _rival_places(belief: Belief) -> list[Box]:
    """Unsure parts' boxes in the commonest other places that the ensemble has for them."""
    rivals = [
        ((number, place), body)
        for body in belief.ensemble
        for number, place in enumerate(body.structure, 1)
        if belief.parts[number - 1].face < UNSURE and place != belief.best.structure[number - 1]
    ]
    examples, unsure = dict(rivals), [0.0] * len(belief.parts)
    return [
        box
        for (number, place), _ in Counter(key for key, _ in rivals).most_common(_RIVAL_PLACES)
        for box in boxes_of(examples[number, place], unsure)
        if box.number == number
    ]


def _frame(boxes: Sequence[Box], caption: str) -> Section:
    return {"caption": caption, "boxes": list(map(_box, boxes))}


def _box(box: Box) -> list[Any]:
    """As viewer.js takes it: label, colour, centre, and the three half edges, in millimetres."""
    vectors = np.vstack([box.center, (box.axes * box.size).T / 2]) * 1000
    return [box.label, COLORS[box.kind], *vectors.round(1).tolist()]
