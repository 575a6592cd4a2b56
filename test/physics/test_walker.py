import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.gait.replay import QUICK, replay
from selfmodel_ros.physics.walker import Walker, without_limp_parts
from selfmodel_ros.physics.world import World

STARFISH = load_body("starfish")
CYCLES = np.random.default_rng(0).normal(-0.3, 0.25, (100, 4, 8))


def walk(cycles, body=STARFISH):
    return Walker([body]).strides(cycles)


def share_close(first, second):
    """A body that balances on an edge may fall either way, so a few cycles always differ."""
    return np.mean(np.abs(first - second).max(axis=-1) < 2e-3)


def test_a_held_pose_goes_nowhere():
    stride = walk(np.repeat(CYCLES[:, :1], 4, axis=1))
    assert np.abs(stride.motion).max() < 1e-3
    assert stride.slip.max() < 1e-3


def test_the_mirror_image_of_a_cycle_walks_the_mirror_image():
    mirrored = walk(CYCLES[..., [2, 1, 0, 3, 6, 5, 4, 7]]).motion
    assert np.abs(mirrored[..., 1]).mean() > 0.005
    # Not the turn: on two parallel feet, statics leaves open which corners bear the load.
    assert share_close(mirrored[..., :2] * (1, -1), walk(CYCLES).motion[..., :2]) > 0.8


def test_a_reversed_servo_with_another_zero_walks_alike_under_matching_commands():
    commands = CYCLES.copy()
    commands[..., 1] = -(commands[..., 1] - math.radians(5))
    miswired = damaged(STARFISH, "2:offset:5", "2:reversed")
    assert share_close(walk(commands, miswired).motion, walk(CYCLES).motion) > 0.9


def test_a_result_depends_neither_on_its_neighbours_nor_on_the_threads(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    together = Walker([damaged(STARFISH, "5:lost"), STARFISH]).strides(np.tile(CYCLES, (3, 1, 1)))
    assert np.allclose(together.motion[1, 200:], walk(CYCLES).motion[0], atol=1e-5)


def test_slow_gaits_go_where_pybullet_takes_them():
    snake, cycles = load_body("snake"), np.random.default_rng(0).normal(0, 0.4, (300, 4, 4))
    stride = walk(cycles, snake)
    calm = np.flatnonzero(stride.lurch[0] < math.radians(10))
    furthest = calm[np.argsort(-np.abs(stride.motion[0, calm, 0]))[:8]]
    with World(snake, **QUICK) as world:
        tracks = np.array([replay(world, Gait(cycles[at], 0.75), 2).track for at in furthest])
    theirs, ours = tracks[:, 2, 0] - tracks[:, 1, 0], stride.motion[0, furthest, 0]
    assert np.linalg.norm(ours - theirs) < 0.4 * np.linalg.norm(theirs)


@pytest.mark.parametrize(("torque", "strained"), [(4.1, False), (0.1, True)])
def test_standing_strains_only_weak_servos(torque, strained):
    body = replace(STARFISH, parts=tuple(replace(part, torque=torque) for part in STARFISH.parts))
    assert (walk(np.full((1, 4, 8), -0.4), body).strain > 0).item() == strained


def test_legs_that_fold_into_each_other_overlap():
    folded = np.tile(np.radians([100] * 4 + [80] * 4), (1, 2, 1))
    assert walk(folded).overlap.item() > 0.005
    assert walk(folded / 4).overlap.item() == 0


def test_half_of_a_limp_leg_hangs_on_its_parent():
    body = without_limp_parts(damaged(STARFISH, "2:limp"))
    assert body.lost == {2, 6}
    assert body.trunk.mass == pytest.approx(0.5 + (0.143 + 0.128) / 2)
    assert body.trunk.mass_center[0] > 0
