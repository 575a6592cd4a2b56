import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.samples import random_tree, renumbered
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.errors import BadInput
from selfmodel_ros.physics.backend import open_backend
from selfmodel_ros.physics.statics import Statics

SIGNS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def tree_and_actions(seed, parts=8):
    rng = np.random.default_rng(seed)
    return random_tree(rng, parts), rng.uniform(-0.7, 0.7, (20, parts))


def corners_from_the_weight(body, action):
    centers, rotations = body.frames(action)
    boxes = zip(centers, rotations, body.boxes, strict=True)
    corners = np.vstack([center + (SIGNS * box.size) @ rotation.T for center, rotation, box in boxes])
    return corners - np.average(centers, axis=0, weights=[box.mass for box in body.boxes])


@pytest.mark.parametrize(("seed", "parts"), [(0, 1), (1, 3), (2, 8), (3, 8), (4, 16)])
def test_a_body_rests_on_a_face_of_its_hull_with_the_weight_above_it(seed, parts):
    body, actions = tree_and_actions(seed, parts)
    for action, tilt in zip(actions, Statics().tilts([body], actions)[0], strict=True):
        corners, down = corners_from_the_weight(body, action), -up_from_tilt(tilt)
        faces = ConvexHull(corners).equations
        assert np.linalg.norm(faces[:, :3] - down, axis=1).min() < 5e-3
        below_the_weight = down * (corners @ down).max()
        assert (faces[:, :3] @ below_the_weight + faces[:, 3]).max() < 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_the_numbers_of_the_parts_do_not_matter(seed):
    body, actions = tree_and_actions(seed)
    order = np.random.default_rng(seed).permutation(8)
    other = Statics().tilts([renumbered(body, (order + 1).tolist())], actions[:, order])
    assert other == pytest.approx(Statics().tilts([body], actions), abs=1e-3)


def test_scaling_every_mass_changes_nothing():
    body, actions = tree_and_actions(5)
    trunk, *parts = (replace(box, mass=3 * box.mass) for box in body.boxes)
    light, heavy = Statics().tilts([body, replace(body, trunk=trunk, parts=tuple(parts))], actions)
    assert heavy == pytest.approx(light, abs=1e-3)


def test_pressing_the_left_leg_down_raises_the_left_side():
    action = np.radians([[-30, 30, 30, 30, -30, 30, 30, 30]])
    roll, pitch = np.degrees(Statics().tilts([load_body("starfish")], action)[0, 0])
    assert 20 < roll < 30
    assert abs(pitch) < 0.1


def test_the_solver_agrees_with_pybullet():
    body, actions = load_body("starfish"), np.random.default_rng(0).uniform(-0.7, 0.7, (20, 8))
    solved, simulated = (open_backend(name).tilts([body], actions)[0] for name in ("statics", "pybullet"))
    assert (np.degrees(np.abs(solved - simulated)).max(axis=1) < 1).sum() >= 19


def test_actions_of_the_wrong_width_never_reach_a_kernel():
    with pytest.raises(BadInput, match="rows of 8 angles"):
        Statics().tilts([load_body("starfish")], np.zeros((2, 7)))
