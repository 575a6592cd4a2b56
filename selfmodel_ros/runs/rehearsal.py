"""From what is believed about a body to its gaits."""

import math
from collections.abc import Callable, Sequence

from selfmodel_ros.gait.cycle import CannotWalk, Gait, TooUncertain
from selfmodel_ros.gait.search import find_gait
from selfmodel_ros.modeling.belief import Belief

LEAST_CONFIDENCE = 0.8  # a gait rehearsed on a wrong tree goes nowhere, or falls


def require_known(belief: Belief) -> None:
    """Refuse a model that is too uncertain to walk on."""
    if belief.doubt:
        raise TooUncertain(f"the model is too uncertain for a gait, and needs more actions: {belief.doubt}")
    if not belief.confidence >= LEAST_CONFIDENCE:
        raise TooUncertain(
            f"the model is too uncertain for a gait (confidence {math.floor(100 * belief.confidence)}% after"
            f" {belief.actions} actions, and {LEAST_CONFIDENCE:.0%} is needed); identify it with more actions"
        )
    for number, part in enumerate(belief.parts, 1):
        if not min(part.axis, part.direction) >= LEAST_CONFIDENCE:
            unknown = "axis" if part.axis < part.direction else "direction"
            raise TooUncertain(
                f"the model is too uncertain for a gait: the {unknown} of joint_{number} is not known yet;"
                " identify it with more actions"
            )


def rehearse(
    belief: Belief,
    directions: Sequence[str] = ("forward",),
    seed: int = 0,
    effort: float = 1.0,
    say: Callable[[str], None] = lambda _: None,
) -> list[Gait]:
    """A gait for each direction in which the body can walk. If there is none, raises CannotWalk."""
    require_known(belief)
    gaits, refusals = [], []
    for direction in directions:
        try:
            gaits.append(find_gait(belief.best, direction, belief.guard or belief.ensemble, seed, effort))
        except CannotWalk as refusal:
            refusals.append(refusal)
    if not gaits:
        if any(body.structure != belief.best.structure for body in belief.guard or belief.ensemble):
            raise TooUncertain(
                "no gait suits all the bodies that the model allows: it is too uncertain, or the body cannot"
                " walk; identify it with more actions"
            )
        raise refusals[0]
    for left_out in refusals:
        say(str(left_out))
    return gaits
