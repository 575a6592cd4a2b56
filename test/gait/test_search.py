import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.samples import as_built, home_built, random_tree
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import CannotWalk, Gait, heading_of
from selfmodel_ros.gait.evolve import Scorer
from selfmodel_ros.gait.genes import Genes
from selfmodel_ros.gait.goal import Goal
from selfmodel_ros.gait.ordeal import Ordeal
from selfmodel_ros.gait.replay import film, replay
from selfmodel_ros.gait.safety import CycleCheck
from selfmodel_ros.gait.search import find_gait, retry
from selfmodel_ros.physics.world import World

STARFISH, SNAKE, QUADRUPED = map(load_body, ("starfish", "snake", "quadruped"))
QUICKLY = 0.1
TIPPING = np.radians([[0] * 8, [0, -70, 0, 70, 0, -20, 0, 70]])


def with_servos(body, **changes):
    return replace(body, parts=tuple(replace(part, **changes) for part in body.parts))


def awkward_starfish():
    body = home_built(STARFISH, np.random.default_rng(0))[1]
    return replace(body, trunk=replace(body.trunk, mass_center=(0.03, -0.03, 0.02)))


@pytest.mark.parametrize(
    ("body", "direction", "least"),
    [
        pytest.param(awkward_starfish(), "backward", 0.08, id="reversed servos, zeros and off-centre mass"),
        pytest.param(damaged(STARFISH, "5:lost", "2:stuck:10"), "right", 0.03, id="damaged"),
        pytest.param(QUADRUPED, "turn_left", 0.4, id="swinging hips"),
        pytest.param(with_servos(SNAKE, speed=1.5, limits=(-0.8, 0.6)), "forward", 0.01, id="4 slow parts"),
        pytest.param(random_tree(np.random.default_rng(1), 16), "left", 0.01, id="16 parts"),
    ],
)
def test_a_gait_works_on_a_robot_and_a_floor_that_the_search_has_not_seen(body, direction, least):
    gait = find_gait(body, direction, effort=QUICKLY)
    assert gait.body_hash == body_hash(body)
    assert (gait.poses >= body.limits[:, 0]).all() and (gait.poses <= body.limits[:, 1]).all()
    assert (gait.joint_speeds <= [part.speed for part in body.parts]).all()
    with World(as_built(body, np.random.default_rng(1000)), friction=0.65) as world:
        walk = replay(world, gait, 4)
    assert walk.velocity @ heading_of(direction) > least
    assert not walk.fell and not walk.touching and walk.overload < 0.5


def test_a_seed_repeats_its_gait():
    first, again = (find_gait(SNAKE, seed=3, effort=0.02) for _ in range(2))
    assert np.array_equal(first.poses, again.poses)


@pytest.mark.parametrize(
    ("body", "direction"),
    [
        pytest.param(SNAKE, "left", id="no joint moves that way"),
        pytest.param(with_servos(SNAKE, torque=0.002), "forward", id="too weak"),
        pytest.param(damaged(SNAKE, "1:lost", "3:limp"), "forward", id="nothing to drive"),
    ],
)
def test_a_body_that_cannot_walk_is_told_so(body, direction):
    with pytest.raises(CannotWalk, match="cannot walk"):
        find_gait(body, direction, effort=0.02)


@pytest.mark.parametrize(
    "settings", [{"direction": "up"}, {"effort": 0}, {"effort": math.nan}, {"effort": 101}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(BadInput, match=next(iter(settings))):
        find_gait(STARFISH, **settings)


def test_a_cycle_must_be_safe_for_nearly_all_bodies_of_the_ensemble():
    standing = np.radians([[[0] * 8, [-45] * 4 + [-45] * 4]])
    other = damaged(STARFISH, "2:lost", "1:lost")
    assert CycleCheck([STARFISH] * 30 + [other])(standing)
    assert not CycleCheck([STARFISH] * 3 + [other])(standing)


def test_the_search_heeds_the_few_bodies_that_would_come_to_harm():
    wide = [replace(part, size=(0.095, 0.098, 0.025)) for part in STARFISH.parts[:4]]
    ensemble = [STARFISH] * 9 + [replace(STARFISH, parts=(*wide, *STARFISH.parts[4:]))]
    assert not CycleCheck(ensemble)(find_gait(STARFISH, effort=QUICKLY).poses[None])
    gait = find_gait(STARFISH, ensemble=ensemble, effort=QUICKLY)
    assert CycleCheck(ensemble)(gait.poses[None]) and gait.speed > 0.03


def test_a_known_veer_favours_the_cycles_that_cancel_it():
    rng = np.random.default_rng(0)
    score = Scorer(Goal(STARFISH, [STARFISH], "forward"), Genes(STARFISH), rng)
    vectors = score.genes.random(rng, 512)
    turns = [
        np.mean([score.velocity(vectors[at])[2] for at in np.argsort(-score.thoroughly(vectors, bias))[:8]])
        for bias in ((0.1, 0, 0.2), (0.1, 0, -0.2))
    ]
    assert turns[0] < 0 < turns[1]


def test_a_stored_gait_is_refused_if_it_tips_or_is_too_fast():
    bobbing = np.radians([[0] * 8, [-15] * 8])
    assert retry(Gait(bobbing, 0.2), STARFISH, [STARFISH]) == pytest.approx((0, 0, 0), abs=0.02)
    assert retry(Gait(bobbing, 0.05), STARFISH, [STARFISH]) is None
    assert retry(Gait(TIPPING, 1.0), STARFISH, [STARFISH]) is None


def test_a_turn_that_topples_only_some_robots_fails_the_last_test():
    poses = [
        [-70, -13, -7, -70, -28, -14, -42, -49],
        [-70, -70, 8, -36, -1, -70, -70, -46],
        [-70, -70, -49, -29, 11, -70, -70, 11],
        [-70, -20, -62, -70, 29, -15, -70, -42],
    ]
    gait = Gait(np.radians(poses), 0.688, "turn_right")
    assert CycleCheck([STARFISH])(gait.poses[None])
    assert not Ordeal(Goal(STARFISH, [STARFISH], gait.direction), np.random.default_rng(0))(gait)


def test_a_replay_sees_falls_collisions_and_stalls():
    with World(STARFISH) as world:
        assert replay(world, Gait(TIPPING, 0.6), 1).fell
    with World(with_servos(STARFISH, limits=(-2, 2))) as world:
        walk = replay(world, Gait(np.radians([[100] * 4 + [80] * 4] * 2), 0.5), 1)
    assert walk.touching > 0.3 and walk.overload > 0.5


def test_a_film_follows_the_gait():
    gait = Gait(np.radians([[0] * 4, [-20] * 4]), 0.5)
    times, places, turns, angles = film(SNAKE, gait, strides=1, rate=20)
    assert np.allclose(np.diff(times), 0.05, atol=0.02)
    assert places.shape == (len(times), 3) and turns.shape == (len(times), 4)
    assert np.degrees(angles.min(axis=0)) == pytest.approx([-20] * 4, abs=2.5)
