"""The whole damage story on a simulated robot: walk, be harmed, notice, diagnose, and walk again."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import SelfModelError

if TYPE_CHECKING:
    from selfmodel_ros.runs.recovery import Recovery

STORY = "story.json"
FORWARD = (1.0, 0.0, 0.0)  # more than any gait gives, so each goes at its best
WALK_SECONDS, NOTICING_SECONDS = 10.0, 60.0


def usual_loss(body: Body) -> int:
    """The part that the story takes away unless told otherwise: the first that carries no other."""
    return min(set(body.order) - set(body.parents))


def tell_story(
    recovery: "Recovery", harm: Callable[[], None], where: Callable[[], tuple[Array, Array]]
) -> None:
    """`where` gives the trunk's true place and rotation, only so that the story can say how far it went."""
    folder, operator, robot = recovery.life.folder, recovery.life.operator, recovery.robot
    story: dict[str, Any] = folder.read_json(STORY) if folder.has(STORY) else {"walks": [], "alarm": ""}
    told = {walk["stage"] for walk in story["walks"]}

    def stroll(stage: str, seconds: float) -> str:
        gaits = recovery.gaits(["forward"])
        # From the first look at the clock: a simulator's runs on while `walk` compiles, or waits for `start`.
        start, (place, rotation) = cache(robot.now), where()
        alarm = recovery.walk(gaits, lambda: FORWARD, lambda: start() + seconds <= robot.now())
        took, metres = robot.now() - start(), float(np.dot(where()[0] - place, rotation[:, 0]))
        operator.conclude(f"The {stage} robot walked {metres:.2f} m forward in {took:.0f} s.")
        if bool(alarm) != (stage == "damaged"):
            raise SelfModelError(
                f"the {stage} robot {f'raised an alarm: {alarm}' if alarm else 'noticed nothing'}"
            )
        story["walks"].append({"stage": stage, "seconds": took, "metres": metres})
        folder.write_json(STORY, {**story, "alarm": story["alarm"] or alarm})
        return alarm

    if "intact" not in told:
        stroll("intact", WALK_SECONDS)
    harm()  # on a resumed run too: its simulator may have begun anew
    if "damaged" not in told:
        story["alarm"] = stroll("damaged", NOTICING_SECONDS)
    if not recovery.is_changed:
        recovery.diagnose()
    if not recovery.is_changed:
        raise SelfModelError("the diagnosis found nothing wrong with the damaged robot")
    if "recovered" not in told:
        stroll("recovered", WALK_SECONDS)
