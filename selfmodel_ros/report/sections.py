"""From a run's files to what each section of its report shows. Angles leave here in degrees."""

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
from selfmodel_ros.report.charts import Series, agreement_chart, line_chart
from selfmodel_ros.report.findings import is_swinging, part_name
from selfmodel_ros.report.scene import COLORS, Box, boxes_of, earlier_boxes, moved, on_floor
from selfmodel_ros.runs.words import UNSURE, percent, pose_text

Section = dict[str, Any]

LISTED_TRIALS = 200  # the table stops here; trials.csv has them all
_PLOTTED_TRIALS = 2000
_RIVAL_PLACES = 3  # drawn for each unsure part
_FRAME_RATE = 25


def body_view(belief: Belief, history: Sequence[Mapping[str, Any]]) -> Section:
    """Each earlier guess, and last the best body with the other places that its unsure parts may have."""
    body, earlier = belief.best, [entry for entry in history if entry["actions"] < belief.actions]
    frames = [
        _frame(on_floor(earlier_boxes(body, entry)), _moment(entry["actions"], entry["confidence"]))
        for entry in earlier
    ]
    boxes = boxes_of(body, [part.face for part in belief.parts], np.zeros(len(body)))
    resting = on_floor(boxes)
    rivals = moved(_rival_places(belief), resting[0].center, np.eye(3))
    last = _frame(resting, _moment(belief.actions, belief.confidence) if belief.actions else "as given")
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
            "place": f"{FACES[joint.face]} of {part_name(body, joint.parent).partition(' (')[0]}",
            "joint": ("swinging" if is_swinging(body, number) else "lifting")
            + ", reversed" * (joint.direction < 0),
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
    return f"Against the simulated robot, {verdict}; the mean error is {100 * objective_error(body, truth):.2f} cm."


def convergence(history: Sequence[Mapping[str, Any]], truth: Body | None) -> list[Section]:
    if len(history) < 2:
        return []
    actions = [entry["actions"] for entry in history]

    def over_parts(name: str, key: str) -> Series:
        return Series(
            name, actions, [100 * float(np.mean([p[key] for p in entry["parts"]])) for entry in history]
        )

    sureness = [Series("whole body", actions, [100 * entry["confidence"] for entry in history])]
    distances = [over_parts("spread of the models", "spread")]
    if truth is not None:
        gaps = np.array([entry["flat_centers"] for entry in history]) - truth.flat_centers()
        distances.append(Series("true error", actions, 100 * np.linalg.norm(gaps, axis=2).mean(axis=1)))
    return [
        line_chart("Confidence, %", "actions", [*sureness, over_parts("average part", "face")], top=100),
        line_chart("Distance between part centres, cm", "actions", distances),
    ]


def agreement(title: str, trials: Mapping[int, Trial], predicted: Mapping[int, Array]) -> Section | None:
    """Predicted against measured tilt, for the rows that have both."""
    rows = [row for row in predicted if trials[row].ok]
    if not rows:
        return None
    measured, expected = (
        np.degrees([trials[row].tilt for row in rows]),
        np.degrees([predicted[row] for row in rows]),
    )  # type: ignore[arg-type]
    errors = np.abs(measured - expected)
    plotted = np.sort(np.argsort(-errors.max(axis=1))[:_PLOTTED_TRIALS])
    series = [
        Series(
            name,
            x,
            y,
            [
                f"action {rows[at]}: {a:z.1f}° read, {b:z.1f}° predicted"
                for at, a, b in zip(plotted, x, y, strict=True)
            ],
        )
        for name, x, y in zip(("roll", "pitch"), measured[plotted].T, expected[plotted].T, strict=True)
    ]
    worst = int(errors.max(axis=1).argmax())
    note = (
        f"Mean difference {errors.mean():.2f}°; the largest is {errors.max():.1f}°, at action {rows[worst]}."
    )
    return agreement_chart(title, "measured, °", series) | {"note": note}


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
    """For each unsure part, its box in the commonest other places that the ensemble has for it."""
    boxes = []
    for number, part in enumerate(belief.parts, 1):
        if part.face < UNSURE:
            places = [body.structure[number - 1] for body in belief.ensemble]
            others = Counter(place for place in places if place != belief.best.structure[number - 1])
            for place, _ in others.most_common(_RIVAL_PLACES):
                rival = boxes_of(belief.ensemble[places.index(place)], [0.0] * len(belief.parts))
                boxes += [box for box in rival if box.number == number]
    return boxes


def _moment(actions: int, confidence: float) -> str:
    return f"after {actions} action{'s' * (actions != 1)}: {percent(confidence)} sure"


def _frame(boxes: Sequence[Box], caption: str) -> Section:
    return {"caption": caption, "boxes": list(map(_box, boxes))}


def _box(box: Box) -> list[Any]:
    """As viewer.js takes it: label, colour, centre, and the three half edges, in millimetres."""
    vectors = np.vstack([box.center, (box.axes * box.size).T / 2]) * 1000
    return [box.label, COLORS[box.kind], *vectors.round(1).tolist()]
