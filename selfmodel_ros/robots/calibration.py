"""Commands across a change of directions and zeros, so that older runs and gaits keep their meaning.

A calibration is `RobotConfig.calibration`, as `run.json` stores it. None stands for a simulated robot's.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import BadInput

Calibration = dict[str, Any] | None


def translate(commands: ArrayLike, made_under: Calibration, now: Calibration) -> Array:
    """The (..., n) commands that now put each shaft where `commands` put it then."""
    commands = np.asarray(commands, dtype=float)
    if made_under is None or now is None or made_under == now:
        return commands
    if made_under["setup"] != now["setup"] or made_under["ids"] != now["ids"]:
        raise BadInput(  # a horn or a part may have been moved, and nothing tells by how much
            f"this was made under the setup of {made_under['setup']}, and the robot has been set up again"
            " or given other ids since; identify it again, or name the older configuration"
        )
    shafts = np.add(made_under["zeros"], np.multiply(made_under["directions"], commands))
    return (shafts - now["zeros"]) * now["directions"]


def translate_body(body: Body, made_under: Calibration, now: Calibration) -> Body:
    """The body that takes today's commands to the same poses."""
    old_at_zero, old_at_one = translate(np.outer([0, 1], np.ones(len(body))), now, made_under)
    signs = np.rint(old_at_one - old_at_zero).astype(int).tolist()
    limits = np.sort(translate(body.limits.T, made_under, now), axis=0).T.tolist()
    joints = tuple(
        replace(joint, direction=joint.direction * sign, zero=joint.zero + joint.gain * old)
        for joint, sign, old in zip(body.joints, signs, old_at_zero.tolist(), strict=True)
    )
    parts = tuple(
        replace(part, limits=(low, high), direction=part.direction and part.direction * sign)
        for part, sign, (low, high) in zip(body.parts, signs, limits, strict=True)
    )
    return replace(body, parts=parts, joints=joints)
