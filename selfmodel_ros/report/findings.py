"""What a run found out about how the robot was built, in words."""

import math
from collections.abc import Iterator

import numpy as np

from selfmodel_ros.body.model import FACES, Body
from selfmodel_ros.body.parts import Part, PartSet
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.runs.words import UNSURE, percent

# Smaller differences hide in a real robot's drift from day to day.
_ZERO_SHOWS = math.radians(2)
_IMU_SHOWS = math.radians(1)
_GAIN_SHOWS = 0.03
_SIZE_SHOWS = 0.05


def part_name(body: PartSet, number: int) -> str:
    name = body.boxes[number].name
    return (f"part {number}" if number else "the trunk") + (f" ({name})" if name else "")


def findings(belief: Belief, given: PartSet) -> list[str]:
    """Sentences on what differs from the parts file, `given`, or was left open by it."""
    if belief.doubt:
        return []
    body, settled = belief.best, [part.face >= UNSURE for part in belief.parts]
    found = [
        f"Where {part_name(body, number)} hangs is not settled: the best guess is the"
        f" {FACES[body.faces[number - 1]]} face of {part_name(body, body.parents[number - 1])}"
        f" ({percent(part.face)})."
        for number, part in enumerate(belief.parts, 1)
        if not settled[number - 1]
    ]
    servos = [
        sentence
        for number, part in enumerate(given.parts, 1)
        if settled[number - 1]  # of a part that may be elsewhere, nothing else is known
        for sentence in _servo(belief, number, part)
    ]
    if not all(settled):
        return found + servos
    sensor = list(_sensor(belief))
    return [
        *(servos or ["No servo was found reversed or off its zero."]),
        *(sensor or ["No tilt of the IMU on the trunk was found."]),
        *_sizes(belief, given),
    ]


def is_swinging(body: Body, number: int) -> bool:
    _, y, z = body.joints[number - 1].axis
    return abs(z) > abs(y)


def _servo(belief: Belief, number: int, given: Part) -> Iterator[str]:
    joint, sure, name = (
        belief.best.joints[number - 1],
        belief.parts[number - 1],
        part_name(belief.best, number),
    )
    swinging = is_swinging(belief.best, number)
    if given.axis == "unknown":
        motion = "swings sideways" if swinging else "lifts"
        yield f"The joint of {name} {'probably ' * (sure.axis < UNSURE)}{motion} ({percent(sure.axis)})."
    if given.direction is None and sure.direction < UNSURE:
        guess = "reversed" if joint.direction < 0 else "not reversed"
        yield f"The direction of the servo of {name} is not settled: {percent(sure.direction)} {guess}."
        return
    if joint.direction != (given.direction or 1):
        motions = (
            ("swings it to the left", "swings it to the right") if swinging else ("lifts it", "lowers it")
        )
        effect = f"a positive command {motions[joint.direction < 0]}"
        yield f"The servo of {name} is reversed: {effect} ({percent(sure.direction)})."
    if abs(joint.zero) > max(_ZERO_SHOWS, 2 * sure.zero_spread):
        side = (("to the left", "to the right") if swinging else ("up", "down"))[joint.zero < 0]
        amount = _angle(joint.zero, sure.zero_spread)
        yield f"The zero of {name} is off: at a command of 0 it points {amount} {side}."


def _sensor(belief: Belief) -> Iterator[str]:
    bodies = belief.ensemble or (belief.best,)
    spreads = np.std([body.imu_rotation[:2] for body in bodies], axis=0)
    sides = (("left side", "right side"), ("back", "front"))
    for angle, spread, side in zip(belief.best.imu_rotation[:2], spreads, sides, strict=True):
        if abs(angle) > max(_IMU_SHOWS, 2 * spread):
            amount = _angle(angle, spread)
            yield f"The IMU is tilted on the trunk: its {side[angle < 0]} is raised by {amount}."
    excess = belief.best.tilt_gain - 1
    if abs(excess) > max(_GAIN_SHOWS, 2 * np.std([body.tilt_gain for body in bodies])):
        way = "more" if excess > 0 else "less"
        yield f"The IMU reads about {abs(excess):.0%} {way} tilt than the model has."


def _sizes(belief: Belief, given: PartSet) -> Iterator[str]:
    """Tilt shows proportions only, so each side is taken against the body's mean scale."""
    ratios = np.array([[box.size for box in body.boxes] for body in belief.ensemble or (belief.best,)])
    ratios /= [box.size for box in given.boxes]
    ratios /= ratios[:, :, 0].mean(axis=1)[:, None, None]
    excess = ratios.mean(axis=0) - 1
    for number, side in np.argwhere(
        np.abs(excess) > np.maximum(_SIZE_SHOWS, 3 * ratios.std(axis=0))
    ).tolist():
        word = (("longer", "shorter"), ("wider", "narrower"), ("thicker", "thinner"))[side]
        yield (
            f"Beside the other parts, {part_name(given, number)} acts {abs(excess[number, side]):.0%}"
            f" {word[bool(excess[number, side] < 0)]} than the parts file says."
        )


def _angle(angle: float, spread: float) -> str:
    return f"{abs(math.degrees(angle)):.1f}°" + (f" ± {math.degrees(spread):.1f}°" if spread else "")
