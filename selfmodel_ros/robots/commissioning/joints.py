"""Each part's size and mass, and each joint's zero, direction and range, with torque off."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from selfmodel_ros.body.parts import Part, PartSet
from selfmodel_ros.body.parts_file import MASS_RANGE, SIZE_RANGE
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.body.yaml_file import number
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.bus import BusError
from selfmodel_ros.robots.commissioning.dialogue import Dialogue
from selfmodel_ros.robots.dynamixel.line import TRIES, Line
from selfmodel_ros.robots.dynamixel.servo import USUAL_SPEED, Servo
from selfmodel_ros.robots.dynamixel.tables import Model

MARGIN = math.radians(3)  # kept inside the ends that were swept
LEAST_SWEEP = math.radians(15)
DEAD_BAND = 2  # ticks at either end of the servo's range; an AX servo reads its ends all through its gap
WAYS = {"lifting": ("up", "down"), "swinging": ("to the left", "to the right")}


def ask_parts(dialogue: Dialogue, line: Line, ids: list[int]) -> PartSet:
    dialogue.say(
        "A part is all that a servo moves, up to the next joint, with the servos that it carries.\n"
        "Its length runs away from its joint; the trunk's runs from tail to nose."
    )
    trunk, parts = _ask_box(dialogue, "The trunk"), []
    for index, servo in enumerate(ids, 1):
        with _lit(line, servo):
            box = _ask_box(dialogue, f"Part {index}, whose servo is lit")
            lifts = dialogue.agree("  Does its joint lift it, rather than swing it sideways?")
        parts.append(replace(box, axis="lifting" if lifts else "swinging"))
    return PartSet(trunk, tuple(parts))


def ask_order(dialogue: Dialogue, ids: list[int]) -> list[int]:
    """Which servo moves which part of a parts file."""

    def parse(text: str) -> list[int]:
        words = text.replace(",", " ").split()
        if sorted(words) != sorted(map(str, ids)):
            raise BadInput(f"give each of {', '.join(map(str, ids))} once")
        return [int(word) for word in words]

    return dialogue.ask("The servos' ids, in the order of the file's parts", parse, " ".join(map(str, ids)))


def measure_joints(
    dialogue: Dialogue, line: Line, models: Mapping[int, Model], parts: PartSet
) -> list[Servo]:
    dialogue.say(
        "Now the joints. Torque is off; lift the trunk onto a box, and move each joint slowly by hand."
    )
    servos = []
    for index, ((servo, model), part) in enumerate(zip(models.items(), parts.parts, strict=True), 1):
        dialogue.say(f"Part {index}{f' ({part.name})' * bool(part.name)}; its servo, id {servo}, is lit.")
        with _lit(line, servo):
            servos.append(_measure_joint(dialogue, line, servo, model, part))
        low, high = map(math.degrees, servos[-1].limits)
        dialogue.say(f"  It may turn from {low:.0f}° to {high:.0f}°.")
    return servos


def joint_from_sweep(servo: int, model: Model, part: Part, flat: int, first: int, second: int) -> Servo:
    """From the ticks when flat, when furthest up or left, and when furthest down or right."""
    series, tick = model.series, model.series.tick
    zero = flat * tick % math.tau  # with torque off, an X servo counts on past one turn
    one, other = (math.remainder((end - flat) * tick, math.tau) for end in (first, second))
    if abs(one - other) < LEAST_SWEEP:
        raise BadInput("the lit servo hardly turned; move its own joint, from one end to the other")
    low, high = sorted((one, other))
    if low > MARGIN or high < -MARGIN:
        raise BadInput("both ends were on the same side of flat; move it both ways")
    # Positive commands go the first way, unless the parts file says that they go the other.
    direction = (1 if one > other else -1) * (part.direction or 1)
    allowed = sorted(direction * limit for limit in part.limits)
    low, high = max(min(low + MARGIN, 0), allowed[0]), min(max(high - MARGIN, 0), allowed[1])
    least, most = DEAD_BAND * tick - zero, (series.last_tick - DEAD_BAND) * tick - zero
    if least > max(low, -2 * LEAST_SWEEP) or most < min(high, 2 * LEAST_SWEEP):
        raise BadInput(
            f"when flat, the servo is at {math.degrees(zero):.0f}°, too near the end of its range; refit the"
            f" part so that it is flat at about {math.degrees(series.last_tick * tick / 2):.0f}°"
        )
    ends = sorted(direction * end for end in (max(low, least), min(high, most)))
    return Servo(servo, model, direction, zero, (ends[0], ends[1]), USUAL_SPEED * model.free_speed)


def _measure_joint(dialogue: Dialogue, line: Line, servo: int, model: Model, part: Part) -> Servo:
    def position() -> int:
        if not (found := line.read([servo], ["position"], TRIES)):
            raise BusError(f"servo {servo} does not answer; check its cable")
        return found[servo]["position"]

    ways = WAYS.get(part.axis, ("up, or to the left", "down, or to the right"))
    while True:
        flat = dialogue.measure("  Hold it flat, straight out from the part that it hangs on", position)
        first = dialogue.measure(f"  Hold it as far {ways[0]} as it goes freely", position)
        second = dialogue.measure(f"  Hold it as far {ways[1]} as it goes freely", position)
        try:
            return joint_from_sweep(servo, model, part, flat, first, second)
        except BadInput as error:
            dialogue.say(f"  {error}")


def _ask_box(dialogue: Dialogue, name: str) -> Part:
    question = f"{name}: length, width and height in millimetres"
    size = dialogue.ask(question, partial(_thousandths, 3, (0.005, SIZE_RANGE[1]), "millimetres"))
    mass = dialogue.ask("  Its mass in grams", partial(_thousandths, 1, (0.005, MASS_RANGE[1]), "grams"))
    return Part(as_vector(size), mass[0])


def _thousandths(count: int, bounds: tuple[float, float], unit: str, text: str) -> list[float]:
    """As in `95 70 25`, `95, 70, 25`, `95x70x25 mm` or `12,5 g`."""
    words = text.lower().rstrip("mg ").replace(", ", " ").replace("x", " ").replace("×", " ").split()
    if len(words) != count:
        raise BadInput(f"give {count} of them, in {unit}, such as {' '.join(['95', '70', '25'][:count])}")
    low, high = (1000 * bound for bound in bounds)
    return [round(number(word.replace(",", "."), "the answer", low, high, unit) / 1000, 7) for word in words]


@contextmanager
def _lit(line: Line, servo: int) -> Iterator[None]:
    line.write(servo, "led", 1)
    try:
        yield
    finally:
        with suppress(BusError):
            line.write(servo, "led", 0)
