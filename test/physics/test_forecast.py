import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.physics.forecast import forecast, safe
from selfmodel_ros.physics.statics import Statics


def boxes_meet(body, action):
    """By linear programming: is some point a millimetre inside two parts that share no hinge?"""
    centers, rotations = body.frames(action)
    sides = []
    for center, rotation, box in zip(centers, rotations, body.boxes, strict=True):
        normals = np.vstack([rotation.T, -rotation.T])
        sides.append((normals, normals @ center + np.tile(box.size, 2) / 2 - 1e-3))
    hinged = [{number, parent} for number, parent in enumerate(body.parents, 1)]
    return any(
        linprog(
            np.zeros(3), *map(np.concatenate, zip(sides[a], sides[b], strict=True)), bounds=(None, None)
        ).success
        for a, b in itertools.combinations(range(len(sides)), 2)
        if {a, b} not in hinged and np.linalg.norm(centers[a] - centers[b]) < 0.15
    )


def test_parts_that_meet_are_foreseen():
    rng, met = np.random.default_rng(0), 0
    for _ in range(6):
        body, actions = random_tree(rng), rng.uniform(-1.2, 1.2, (5, 8))
        for action, overlap in zip(actions, forecast([body], actions).overlap[0], strict=True):
            if boxes_meet(body, action):
                met += 1
                assert overlap > 1.9e-3
    assert met >= 2


def test_the_forecast_ends_where_the_solver_does():
    rng = np.random.default_rng(1)
    bodies, actions = [random_tree(rng) for _ in range(4)], rng.uniform(-0.7, 0.7, (40, 8))
    assert forecast(bodies, actions).tilt == pytest.approx(Statics().tilts(bodies, actions), abs=1e-3)


def test_a_pose_that_leans_too_far_is_unsafe_and_a_mild_one_is_not():
    actions = np.radians([[-70, 60, 60, 60, 0, 0, 0, 0], [-20, 20, 20, 20, 0, 0, 0, 0]])
    assert safe([load_body("starfish")], actions).tolist() == [False, True]
