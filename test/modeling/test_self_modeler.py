import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros import SelfModeler
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import objective_error
from selfmodel_ros.body.samples import home_built, random_tree
from selfmodel_ros.errors import BadInput, CouldNotTell
from selfmodel_ros.modeling.default import engine_scorer
from selfmodel_ros.physics.forecast import GENTLE, safe
from selfmodel_ros.robots.simulated import simulated_robot

SNAKE = load_body("snake")


def drive(modeler, body, most, sensor=lambda tilt, number: tilt):
    """The README's loop on a PyBullet robot. Returns the confidence after each action."""
    confidences = []
    with simulated_robot(body, seed=0) as robot:
        while not modeler.sure and len(modeler.trials) < most:
            trial = robot.perform(modeler.ask())
            if trial.ok:
                modeler.tell(trial.command, sensor(trial.tilt, len(modeler.trials)), trial.measured)
            else:
                modeler.reject(trial.command)
            confidences.append(modeler.confidence)
    return confidences


def test_a_random_tree_finds_itself_despite_one_wild_reading():
    body = random_tree(np.random.default_rng(1), 4)
    modeler = SelfModeler(body.part_set(), seed=0)
    drive(modeler, body, 20, lambda tilt, number: (0.5, -0.4) if number == 2 else tilt)
    assert modeler.sure
    assert modeler.best.structure == body.structure
    assert objective_error(modeler.best, body) < 0.015


def test_reversed_servos_are_found_on_a_home_built_robot():
    parts, body = home_built(SNAKE, np.random.default_rng(0))
    modeler = SelfModeler(parts, seed=0)
    drive(modeler, body, 20)
    assert modeler.sure
    assert modeler.best.structure == body.structure
    assert [joint.direction for joint in modeler.best.joints] == [joint.direction for joint in body.joints]


def test_a_dead_sensor_ends_in_could_not_tell():
    modeler = SelfModeler("snake")
    with pytest.raises(CouldNotTell, match="tilt hardly changed"):
        drive(modeler, SNAKE, 40, lambda tilt, number: (0.01, -0.02))
    assert modeler.confidence == 0


@pytest.mark.parametrize("oddity", [{"axis": (1.0, 0.0, 0.0)}, {"state": "stuck"}])
def test_a_robot_that_the_model_cannot_express_is_never_confident(oddity):
    first, second, *rest = SNAKE.joints
    body = replace(SNAKE, joints=(first, replace(second, **oddity), *rest))
    assert max(drive(SelfModeler("snake"), body, 10)) < 0.95


def test_the_estimator_never_sees_the_tree():
    joints = (*SNAKE.joints[:3], replace(SNAKE.joints[3], parent=0))
    one, other = SelfModeler(SNAKE, seed=3), SelfModeler(replace(SNAKE, joints=joints), seed=3)
    assert one.best == other.best
    assert np.array_equal(one.ask(), other.ask())


@pytest.mark.parametrize("name", ["starfish", "quadruped", "hexapod"])
def test_the_first_action_is_small_and_safe_for_the_real_body(name):
    action = SelfModeler(name).ask()
    assert 0 < np.abs(action).max() <= GENTLE + 1e-9
    assert safe([load_body(name)], action[None]).all()


def test_a_rejected_action_counts_and_is_not_asked_for_again():
    modeler, candidates = SelfModeler("snake"), np.radians([[20, 0, 0, 0], [0, 0, -20, 0]])
    first = modeler.ask(candidates)
    modeler.reject(first)
    second = modeler.ask(candidates)
    modeler.reject(second)
    assert sorted([first.tolist(), second.tolist()]) == sorted(candidates.tolist())
    assert modeler.belief.actions == 2
    with pytest.raises(CouldNotTell):
        modeler.ask(candidates)


def test_pybullet_alone_evolves_a_self_model(monkeypatch):
    monkeypatch.setattr(engine_scorer, "POSES", 1000)
    body = random_tree(np.random.default_rng(2), 1)
    modeler = SelfModeler(body.part_set(), physics="pybullet")
    with simulated_robot(body, seed=0) as robot:
        for angle in (-0.5, -0.7, -0.9, -0.6):
            modeler.tell([angle], robot.perform([angle]).tilt)
            assert modeler.belief.actions == len(modeler.trials)
    assert modeler.best.structure == body.structure


@pytest.mark.parametrize(
    ("angles", "tilt", "words"),
    [
        ([0, 0, 0], (0, 0), "angles must be 4 numbers"),
        ([0, 0, 0, 0], (math.nan, 0), "NaN in tilt"),
        ([30, 0, 0, 0], (0, 0), "radians, not degrees"),
        ([0, 0, 0, 0], None, "tilt must be 2 numbers"),
    ],
)
def test_a_bad_reading_is_refused_and_not_kept(angles, tilt, words):
    modeler = SelfModeler("snake")
    with pytest.raises(BadInput, match=words):
        modeler.tell(angles, tilt)
    assert not modeler.trials
