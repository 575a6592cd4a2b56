"""What a run found out about how the robot was built, in words."""

import math
from collections.abc import Iterator

import numpy as np

from selfmodel_ros.body.model import Joint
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
    # Of a part that may be elsewhere, nothing else is known.
    unsettled = [number for number, part in enumerate(belief.parts, 1) if part.face < UNSURE]
    servos = [
        sentence
        for number, part in enumerate(given.parts, 1)
        if number not in unsettled
        for sentence in _servo(belief, number, part)
    ]
    if unsettled:
        *others, last = map(str, unsettled)
        which = f"parts {', '.join(others)} and {last} hang" if others else f"part {last} hangs"
        return [f"Where {which} is not settled.", *servos]
    rest = f"No {'other ' * bool(servos)}servo was found reversed or off its zero"
    return [
        *servos,
        f"{rest}; an error of up to {_hidden_zero(belief)} may not show.",
        *(list(_sensor(belief)) or ["No tilt of the IMU on the trunk was found."]),
        *_sizes(belief, given),
    ]


def _hidden_zero(belief: Belief) -> str:
    """The most that a zero can be off without being named."""
    return f"{math.degrees(max(_ZERO_SHOWS, *(2 * part.zero_spread for part in belief.parts))):.0f}°"


def way_of(joint: Joint, angle: float) -> str:
    """Where an angle of this sign takes the joint's part."""
    positive, negative = ("left", "right") if _is_swinging(joint) else ("up", "down")
    return negative if angle < 0 else positive


def _is_swinging(joint: Joint) -> bool:
    _, y, z = joint.axis
    return abs(z) > abs(y)


def _servo(belief: Belief, number: int, given: Part) -> Iterator[str]:
    joint, sure = belief.best.joints[number - 1], belief.parts[number - 1]
    name, swinging = part_name(belief.best, number), _is_swinging(joint)
    if given.axis == "unknown":
        motion = "swings sideways" if swinging else "lifts"
        yield f"The joint of {name} {'probably ' * (sure.axis < UNSURE)}{motion} ({percent(sure.axis)})."
    if given.direction is None and sure.direction < UNSURE:
        guess = "reversed" if joint.direction < 0 else "not reversed"
        yield f"The direction of the servo of {name} is not settled: {percent(sure.direction)} {guess}."
        return
    if joint.direction != (given.direction or 1):
        effect = f"a positive command moves it {way_of(joint, joint.direction)}"
        yield f"The servo of {name} is reversed: {effect} ({percent(sure.direction)})."
    if abs(joint.zero) > max(_ZERO_SHOWS, 2 * sure.zero_spread):
        amount, side = _angle(joint.zero, sure.zero_spread), way_of(joint, joint.zero)
        yield f"The zero of {name} is off: at a command of 0 it points {amount} {side}."


def _sensor(belief: Belief) -> Iterator[str]:
    bodies = belief.ensemble or (belief.best,)
    spreads = np.std([body.imu_rotation[:2] for body in bodies], axis=0)
    sides = (("left side", "right side"), ("back", "front"))
    for angle, spread, side in zip(belief.best.imu_rotation[:2], spreads, sides, strict=True):
        if abs(angle) > max(_IMU_SHOWS, 2 * spread):
            amount = _angle(angle, spread)
            yield f"The IMU is tilted on the trunk: its {side[bool(angle < 0)]} is raised by {amount}."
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
