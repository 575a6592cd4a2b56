import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("pybullet")

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.samples import home_built
from selfmodel_ros.physics.bullet import Bullet
from selfmodel_ros.physics.world import GRAVITY, World

STARFISH = load_body("starfish")
LEFT_LEG_DOWN = np.radians([-30, 30, 30, 30, 30, 30, 30, 30])


def test_a_robot_at_rest_feels_only_gravity():
    with World(STARFISH) as world:
        world.advance(0.5)
        world.imu()
        world.advance(0.1)
        np.testing.assert_allclose(world.imu(), [(0, 0, GRAVITY), (0, 0, 0)], atol=0.02)
        np.testing.assert_allclose(world.pose()[0], (0, 0, 0.067 / 2), atol=5e-4)
        assert world.self_contact() == (0, 0)


def test_tilt_has_the_signs_of_rep_103():
    front_leg_down = LEFT_LEG_DOWN[[1, 0, *range(2, 8)]]
    left, front = np.degrees(Bullet().tilts([STARFISH], np.array([LEFT_LEG_DOWN, front_leg_down]))[0])
    np.testing.assert_allclose([left, front], [(8.3, 0), (0, -8.3)], atol=0.3)


def test_a_slope_and_a_slanted_imu_both_show_in_the_tilt():
    with World(replace(STARFISH, imu_rotation=(0.05, 0, 0))) as world:
        np.testing.assert_allclose(world.tilt(), (0.05, 0), atol=1e-9)
        world.set_slope((0, 0.1))
        world.advance(0.3)
        np.testing.assert_allclose(world.tilt(), (0.05, 0.1), atol=2e-3)


def test_servos_keep_to_their_speed_and_range_and_go_slack_without_torque():
    with World(STARFISH) as world:
        world.set_targets([3] * 4 + [0] * 4)
        world.advance(0.1)
        assert world.positions()[0] == pytest.approx(0.1 * STARFISH.parts[0].speed, rel=0.05)
        world.advance(0.6)
        np.testing.assert_allclose(world.positions()[:4], STARFISH.limits[:4, 1], atol=0.01)
        world.set_torque(False)
        world.advance(1.5)
        assert (world.positions()[:4] < 0.3).all()


def test_damage_happens_in_place_and_shows_in_the_joints():
    with World(STARFISH) as world:
        world.set_targets(np.full(8, 0.4))
        world.advance(0.5)
        before = world.pose()[0]
        world.swap(damaged(STARFISH, "1:lost", "6:stuck", "7:limp"))
        world.advance(1)
        angles = world.positions()
        np.testing.assert_allclose(angles[[0, 4, 5, 1, 7]], [np.nan, np.nan, 0, 0.4, 0.4], atol=0.01)
        assert angles[6] < -0.3
        np.testing.assert_allclose(world.pose()[0], before, atol=0.01)


def test_a_pose_does_not_depend_on_the_poses_before_it():
    actions, bullet = np.random.default_rng(0).uniform(-0.6, 0.6, (3, 8)), Bullet()
    forward, backward = bullet.tilts([STARFISH], actions)[0], bullet.tilts([STARFISH], actions[::-1])[0]
    np.testing.assert_allclose(forward, backward[::-1], atol=np.radians(0.2))


@pytest.mark.parametrize("name", ["starfish", "quadruped", "snake"])
def test_an_exported_urdf_gives_the_same_tilts_in_pybullet_and_mujoco(name):
    pytest.importorskip("mujoco")
    mujoco = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "mujoco_poses.py"))["Mujoco"]()
    rng = np.random.default_rng(0)
    body = home_built(load_body(name), rng)[1]
    body = replace(body, trunk=replace(body.trunk, mass_center=(0.01, -0.005, 0)))
    actions = rng.uniform(-0.35, 0.35, (20, len(body)))  # further out, hips collide
    ours, theirs = (np.degrees(backend.tilts([body], actions)[0]) for backend in (Bullet(), mujoco))
    gaps = np.abs(ours - theirs).max(axis=1)
    assert np.ptp(ours, axis=0).max() > 5
    assert np.median(gaps) < 0.3 and np.mean(gaps < 1) >= 0.85  # a body on an edge may fall either way
