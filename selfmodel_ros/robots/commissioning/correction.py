"""A configuration with the directions and zeros that a run has found."""

import math
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.calibration import Calibration, translate
from selfmodel_ros.robots.config import RobotConfig

SETTLED = 0.95  # the probability from which a part's place and direction are believed
LEAST_ZERO = math.radians(1)  # less is lost in the backlash


def corrected(
    config: RobotConfig, belief: Belief, made_under: Calibration, design: Body | None = None
) -> RobotConfig:
    """Each joint then moves as in the design; without one, it is flat at 0 and turns as its part says.

    It follows from the run's own calibration, not from today's, so a second call changes nothing.
    """
    if made_under is None:
        raise BadInput("this run was not made on a physical robot, so it says nothing about the servos")
    translate(np.zeros(len(config.servos)), made_under, config.calibration)  # refuses another setup's run
    servos, body = [], belief.best
    for at, servo in enumerate(config.servos):
        joint, sure = body.joints[at], belief.parts[at]
        if min(sure.face, sure.direction) < SETTLED or at + 1 in body.lost or joint.state != "sound":
            servos.append(servo)
            continue
        lifting = made_under["directions"][at] * joint.direction  # the shaft's way for a positive angle
        wanted = design.joints[at] if design else config.listed_parts.parts[at]
        offset = joint.zero - (design.joints[at].zero if design else 0.0)
        offset *= abs(offset) > max(LEAST_ZERO, 2 * sure.zero_spread)
        zero = math.radians(round(math.degrees(made_under["zeros"][at] - lifting * offset), 3))  # as stored
        direction = lifting * (wanted.direction or 1)
        # The shaft keeps the range that was swept.
        low, high = sorted(direction * (servo.zero - zero + servo.direction * end) for end in servo.limits)
        if not low <= 0 <= high:
            raise BadInput(f"joint_{at + 1} would be flat outside its range; run `selfmodel setup` again")
        servos.append(replace(servo, direction=direction, zero=zero, limits=(low, high)))
    return replace(config, servos=tuple(servos))
