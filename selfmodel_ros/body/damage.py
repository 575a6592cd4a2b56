"""The ways in which a robot can differ from its model: `PART:KIND[:AMOUNT]`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Vector
from selfmodel_ros.body.samples import renumbered
from selfmodel_ros.errors import BadInput

KINDS = ("shortened", "lost", "stuck", "limp", "reversed", "offset", "swapped")
LEAST_LEFT = 0.2  # a part with less than this share of its length counts as lost
HELP = (
    "PART is a number or a name. KIND is shortened[:PERCENT cut off, 50], lost, stuck[:DEGREES, 0], limp, "
    "reversed, offset[:DEGREES, 20] or swapped[:OTHER PART, the next]"
)
_DEFAULTS = {"shortened": "50", "stuck": "0", "offset": "20"}


@dataclass(frozen=True)
class Damage:
    """One fault. Angles have the sign of the joint's commands."""

    part: int
    kind: str
    amount: float = 0.0  # shortened: the share cut off; stuck, offset: rad
    other: int = 0  # swapped: the part whose servo has this one's id


def parse_damage(body: Body, text: str) -> Damage:
    """Read what a user typed, in percent and degrees."""
    words = [word.strip() for word in text.split(":")]
    if len(words) not in (2, 3) or words[1].lower() not in KINDS:
        raise BadInput(f"damage {text!r} is not PART:KIND[:AMOUNT], such as 5:lost. {HELP}")
    part, kind, given = _part_number(body, words[0], text), words[1].lower(), words[2:]
    if kind == "swapped":
        other = _part_number(body, given[0], text) if given else part % len(body) + 1
        if other == part:
            raise BadInput(f"damage {text!r}: a part cannot be swapped with itself; name another")
        return Damage(part, kind, other=other)
    if kind not in _DEFAULTS:
        if given:
            raise BadInput(f"damage {text!r}: {kind} takes no amount; write {words[0]}:{kind}")
        return Damage(part, kind)
    try:
        amount = float((given[0] if given else _DEFAULTS[kind]).rstrip("%°"))
    except ValueError:
        amount = math.nan
    if kind == "shortened":
        if not 1 <= amount <= 99:
            raise BadInput(f"damage {text!r}: give the percentage that is cut off, from 1 to 99")
        return Damage(part, kind, amount / 100)
    if not abs(amount) <= 90:
        raise BadInput(f"damage {text!r}: give the angle in degrees, from -90 to 90")
    return Damage(part, kind, math.radians(amount))


def damaged(body: Body, *faults: str | Damage) -> Body:
    """The body with these faults."""
    for fault in in_order(body, faults):
        body = _apply(body, fault)
    return body


def in_order(body: Body, faults: Iterable[str | Damage]) -> list[Damage]:
    """As they are applied. Part numbers are those of `body`, so ids are swapped last."""
    parsed = [parse_damage(body, fault) if isinstance(fault, str) else fault for fault in faults]
    return sorted(parsed, key=lambda fault: fault.kind == "swapped")


def _part_number(body: Body, word: str, text: str) -> int:
    for number, part in enumerate(body.parts, 1):
        if word in (str(number), f"joint_{number}"):
            return number
        if word and word == part.name and not word.isdecimal():
            return number
    raise BadInput(f"damage {text!r}: there is no part {word!r}; give a part's name, or 1 to {len(body)}")


def _apply(body: Body, fault: Damage) -> Body:
    if fault.kind == "shortened":
        return _shortened(body, fault.part, 1 - fault.amount)
    if fault.kind == "swapped":
        exchange = {fault.part: fault.other, fault.other: fault.part}
        return renumbered(body, [exchange.get(number, number) for number in range(1, len(body) + 1)])
    joints = list(body.joints)
    joint = joints[fault.part - 1]
    changes: dict[str, Any] = {"zero": joint.zero + joint.direction * fault.amount}
    if fault.kind == "reversed":
        changes["direction"] = -joint.direction
    elif fault.kind != "offset" and joint.state != "lost":
        changes["state"] = fault.kind
    joints[fault.part - 1] = replace(joint, **changes)
    return replace(body, joints=tuple(joints))


def _shortened(body: Body, number: int, left: float) -> Body:
    """Shrink a part towards its hinge. Its mass shrinks alike, and what hangs on it moves inwards."""

    def shrunk(vector: Vector) -> Vector:
        return vector[0] * left, vector[1], vector[2]

    parts = list(body.parts)
    part = parts[number - 1]
    parts[number - 1] = replace(
        part, size=shrunk(part.size), mass=part.mass * left, mass_center=shrunk(part.mass_center)
    )
    joints = [replace(j, place=shrunk(j.place)) if j.parent == number else j for j in body.joints]
    joints[number - 1] = replace(joints[number - 1], anchor=shrunk(joints[number - 1].anchor))
    return replace(body, parts=tuple(parts), joints=tuple(joints))
