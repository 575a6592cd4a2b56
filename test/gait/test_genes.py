from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.samples import home_built, random_tree
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.gait.genes import Genes, driven_joints

STARFISH = load_body("starfish")


@pytest.mark.parametrize("seed", range(8))
def test_any_vector_means_a_cycle_within_range_and_speed(seed):
    rng = np.random.default_rng(seed)
    body = home_built(random_tree(rng, 4 + seed), rng)[1]
    parts = (
        replace(part, limits=tuple(np.sort(rng.uniform(-1.5, 1.5, 2))), speed=rng.uniform(0.5, 6))
        for part in body.parts
    )
    body = replace(body, parts=tuple(parts))
    vectors = rng.normal(0, 1, (50, 4 * len(body) + 1)) * np.logspace(-1, 4, 50)[:, None]
    for poses, seconds, _ in zip(*Genes(body).decode(vectors), strict=True):
        assert (poses >= body.limits[:, 0]).all() and (poses <= body.limits[:, 1]).all()
        assert (Gait(poses, seconds).joint_speeds <= [part.speed for part in body.parts]).all()
        assert 0.2 <= seconds < 4


def test_a_vector_means_the_same_true_angles_on_a_miswired_body():
    vectors = np.random.default_rng(0).uniform(-0.25, 0.25, (5, 33))
    miswired = damaged(STARFISH, "2:offset:8", "2:reversed", "7:reversed")
    sound, other = (body.frames(Genes(body).decode(vectors)[0][3, 1])[0] for body in (STARFISH, miswired))
    assert np.allclose(sound, other)


def test_joints_that_cannot_push_are_held_still():
    body = damaged(STARFISH, "1:limp", "2:lost", "7:stuck:20")
    assert driven_joints(body) == [2, 3, 7]
    genes = Genes(body)
    poses = genes.decode(genes.random(np.random.default_rng(0), 5))[0]
    assert np.allclose(poses[..., [0, 1, 4, 5, 6]], np.radians([0, 0, 0, 0, 20]))


def test_a_gait_joins_its_poses_by_straight_lines_round_and_round():
    gait = Gait(np.array([[0.0], [1.0], [3.0]]), 0.5)
    assert gait.at([0.25, 1.0, 1.25, 1.75]).ravel().tolist() == [0.5, 3.0, 1.5, 0.5]
    assert gait.joint_speeds == [6.0]
