from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.modeling.belief import PartBelief
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.report.findings import findings
from selfmodel_ros.runs.model_file import certain_of

ROBOT = load_body("quadruped")  # parts 1 to 4 swing, and 5 to 8 lift
GIVEN = replace(ROBOT.part_set(), parts=tuple(replace(part, direction=None) for part in ROBOT.parts))


def changed(items, number, **fields):
    return tuple(replace(item, **fields) if at == number else item for at, item in enumerate(items, 1))


def with_joint(number, **fields):
    return replace(ROBOT, joints=changed(ROBOT.joints, number, **fields))


def said(body=ROBOT, given=GIVEN, number=1, **sureness):
    belief = certain_of(body)
    return " ".join(findings(replace(belief, parts=changed(belief.parts, number, **sureness)), given))


def test_a_sound_robot_is_told_so():
    assert said() == (
        "No servo was found reversed or off its zero; an error of up to 2° may not show."
        " No tilt of the IMU on the trunk was found."
    )


def test_a_reversed_servo_is_named_with_what_it_does():
    assert "part 6 (leg 2) is reversed: a positive command moves it down" in said(with_joint(6, direction=-1))
    assert "part 2 (hip 2) is reversed: a positive command moves it right" in said(
        with_joint(2, direction=-1)
    )


def test_a_direction_that_the_parts_file_states_is_no_finding():
    given = replace(GIVEN, parts=changed(GIVEN.parts, 6, direction=-1))
    assert "is reversed" not in said(with_joint(6, direction=-1), given)


@pytest.mark.parametrize(("degrees", "side"), [(7, "up"), (-7, "down")])
def test_a_zero_is_said_to_point_where_the_part_really_does(degrees, side):
    body = with_joint(5, zero=np.radians(degrees), direction=-1)
    assert (body.frames(np.zeros(8))[0][5, 2] > 0) == (side == "up")
    assert f"part 5 (leg 1) is off: at a command of 0 it points 7.0° {side}." in said(body)


def test_a_zero_within_its_own_uncertainty_is_not_claimed():
    text = said(with_joint(5, zero=np.radians(7)), number=5, zero_spread=np.radians(4))
    assert "is off" not in text and "up to 8° may not show" in text


@pytest.mark.parametrize(
    ("rotation", "side"),
    [((0.07, 0, 0), "left side"), ((-0.07, 0, 0), "right side"), ((0, 0.07, 0), "back")],
)
def test_a_tilted_imu_is_named_with_its_raised_side(rotation, side):
    body = replace(ROBOT, imu_rotation=rotation)
    # By REP 103, a positive roll raises the left side and a positive pitch the back.
    np.testing.assert_allclose(Statics().tilts([body], np.zeros((1, 8)))[0, 0], rotation[:2], atol=1e-4)
    assert f"its {side} is raised by 4.0°" in said(body)


def test_one_wrong_length_is_named_but_a_wrong_scale_is_not():
    assert "part 5 (leg 1) acts 10% longer" in said(
        replace(ROBOT, parts=changed(ROBOT.parts, 5, size=(0.134, 0.025, 0.025)))
    )
    trunk, *parts = (replace(box, size=tuple(1.1 * np.array(box.size))) for box in ROBOT.boxes)
    assert said(replace(ROBOT, trunk=trunk, parts=tuple(parts))) == said()


def test_an_open_axis_is_answered():
    given = replace(GIVEN, parts=changed(GIVEN.parts, 2, axis="unknown"))
    assert "part 2 (hip 2) probably swings sideways (80%)" in said(given=given, number=2, axis=0.8)


def test_nothing_is_claimed_of_what_is_not_settled():
    body = with_joint(6, direction=-1)
    assert said(body, number=6, face=0.6) == "Where part 6 hangs is not settled."
    assert "is not settled: 70% reversed" in said(body, number=6, direction=0.7)
    lost = replace(certain_of(body), parts=(PartBelief(0.1, 0.1, 0.1),) * 8, doubt="the sensor is dead")
    assert findings(lost, GIVEN) == []
