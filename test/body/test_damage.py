"""`PART:KIND[:AMOUNT]`, and what each kind does to a body."""

import math

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import Damage, damaged, parse_damage
from selfmodel_ros.errors import BadInput

STARFISH = load_body("starfish")
POSE = np.radians([10, -20, 30, -40, 15, -25, 35, -45])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("5:lost", Damage(5, "lost")),
        (" joint_5 : Shortened : 30% ", Damage(5, "shortened", 0.3)),
        ("lower leg 2:offset:-15°", Damage(6, "offset", math.radians(-15))),
        ("8:swapped", Damage(8, "swapped", other=1)),
    ],
)
def test_damage_is_read_as_people_type_it(text, fault):
    assert parse_damage(STARFISH, text) == fault


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5", "is not PART:KIND"),
        ("5:bent", "is not PART:KIND"),
        ("0:lost", "no part '0'"),
        ("9:lost", "1 to 8"),
        ("5:lost:3", "takes no amount"),
        ("5:shortened:0.3", "percentage"),
        ("5:offset:nan", "in degrees"),
        ("5:swapped:5", "with itself"),
    ],
)
def test_bad_damage_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_damage(STARFISH, text)


def test_a_shortened_part_draws_its_branch_inwards():
    moved = damaged(STARFISH, "2:shortened:40").flat_centers() - STARFISH.flat_centers()
    cut, expected = 0.4 * STARFISH.parts[1].size[0], np.zeros((8, 2))
    expected[[1, 5], 0] = -cut / 2, -cut
    assert moved == pytest.approx(expected)


def test_joint_faults_act_like_other_commands():
    body = damaged(STARFISH, "1:reversed", "1:offset:5", "2:offset:12", "3:stuck:-7")
    same = np.concatenate([np.radians([-15, -8, -7]), POSE[3:]])
    assert body.frames(POSE)[0] == pytest.approx(STARFISH.frames(same)[0])


def test_part_numbers_are_those_from_before_a_swap():
    body = damaged(STARFISH, "1:swapped:6", "1:lost")
    assert body.lost == {6, 5}
    assert body.parents[0] == 2
