"""Bodies that the populations cannot express or may overlook, but that the robot might be.

A few readings can settle the tree while some joint has never shown what it does. So the best body has rivals,
each with one joint that is unlike any in the search, or that hangs on a neighbour without moving from its
place. They count against it until the readings refute them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selfmodel_ros.body.model import LIFTING, SWINGING, Body, Joint
from selfmodel_ros.body.parts import Array, Part
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.modeling.default.genome import Kit, tables_of
from selfmodel_ros.modeling.default.likelihood import misses_of, readings_of, weigh
from selfmodel_ros.physics.table import HALF, MASS_CENTER, pack_all

PRIOR_ODDS = 0.06  # one unrefuted rival keeps the confidence below 0.95
_HEED = 0.7  # the power of a likelihood ratio: a rival's other genes were fitted for the best body
_STANDING, _WINNING = 0.003, 100.0  # odds
_SKEW = math.radians(35)
_NEAR = 0.45  # of a typical part's length


class Contest(NamedTuple):
    odds: float  # of all rivals against the best body
    standing: tuple[Body, ...]  # those that are not refuted, the strongest first
    doubt: str  # what is wrong with the robot, if a rival clearly wins


def _oddities(part: Part, joint: Joint) -> Iterator[tuple[Joint, str]]:
    yield replace(joint, state="stuck"), "does not move; check its servo and its horn"
    yield replace(joint, axis=(1.0, 0.0, 0.0)), "twists about its length, which the model cannot express"
    for skew in (-_SKEW, _SKEW):
        askew = replace(joint, rotation=(0.0, 0.0, joint.rotation[2] + skew))
        yield askew, "is not square to its parent, which the model cannot express"
    if part.axis != "unknown":
        turned = replace(joint, axis=LIFTING if joint.axis == SWINGING else SWINGING)
        yield turned, f"is not {part.axis}; give it `axis: unknown` in the parts file"
    if part.direction:
        yield replace(joint, direction=-joint.direction), "is reversed; drop `direction` from the parts file"


def _neighbours(body: Body, reach: float) -> Iterator[tuple[int, Joint, str]]:
    """Each part, hung on each other box that is within `reach` of its hinge when flat."""
    centers, rotations = body.frames()
    halves = np.array([box.size for box in body.boxes]) / 2
    for number, joint in enumerate(body.joints, 1):
        hinge = centers[number] + rotations[number] @ joint.anchor
        places = np.einsum("nji,nj->ni", rotations, hinge - centers)
        near = np.flatnonzero((np.abs(places) - halves).max(axis=1) < reach).tolist()
        for other in sorted(set(near) - {joint.parent, *body.branch(number)}):
            x, y, _ = rotations[other].T @ rotations[number][:, 0]
            place, rotation = as_vector(places[other]), (0.0, 0.0, math.atan2(y, x))
            yield number, replace(joint, parent=other, place=place, rotation=rotation), f"hangs on {other}"


def contest(genome: Array, best: Body, kit: Kit, trials: Sequence[Trial]) -> Contest:
    """`best` is the body of `genome`."""
    changes = list(_neighbours(best, _NEAR * kit.unit))
    for number, (part, joint) in enumerate(zip(best.parts, best.joints, strict=True), 1):
        changes += [(number, *oddity) for oddity in _oddities(part, joint)]
    joints = best.joints
    rivals = [replace(best, joints=(*joints[: at - 1], joint, *joints[at:])) for at, joint, _ in changes]
    findings = [f"the readings say that part {number} {words}" for number, _, words in changes]
    tables = pack_all([best, *rivals])
    tables[..., HALF:MASS_CENTER] = tables_of(genome[None], kit)[..., HALF:MASS_CENTER]  # rounded off
    readings = readings_of(trials, len(best))
    misses = misses_of(np.repeat(genome[None], len(tables), axis=0), tables, readings)
    own, *fits = (weigh(row, readings)[0] for row in misses)
    odds = PRIOR_ODDS * np.exp(np.minimum(_HEED * (np.array(fits) - own), 50))
    order = np.argsort(-odds)
    return Contest(
        odds=float(odds.sum()),
        standing=tuple(rivals[index] for index in order if odds[index] > _STANDING),
        doubt=findings[order[0]] if odds.max() > _WINNING else "",
    )
