"""The diagnoser, on robots in PyBullet and on the physical starfish's recording."""

import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import Damage, damaged
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.errors import BadInput, CouldNotTell
from selfmodel_ros.modeling.belief import PartBelief
from selfmodel_ros.modeling.diagnosis.catalogue import Catalogue
from selfmodel_ros.modeling.diagnosis.diagnoser import Diagnoser
from selfmodel_ros.modeling.diagnosis.evidence import Evidence
from selfmodel_ros.modeling.diagnosis.kalman import run_filter
from selfmodel_ros.modeling.diagnosis.response import EACH, LENGTH, SHARED, WAYS, ZERO, respond
from selfmodel_ros.modeling.diagnosis.servos import servo_evidence
from selfmodel_ros.modeling.diagnosis.wiring import Wiring
from selfmodel_ros.modeling.diagnosis.workmanship import WORKMANSHIPS
from selfmodel_ros.physics.lanes import WIDTH, into_lanes
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.physics.table import pack
from selfmodel_ros.robots.replay import ReplayRobot
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.diagnosis import diagnose
from selfmodel_ros.runs.model_file import certain_of

STARFISH, SNAKE = load_body("starfish"), load_body("snake")


def named(diagnosis):
    return {(finding.part, finding.kind) for finding in diagnosis.findings}


def simulated(model, *faults, **options):
    """The diagnosis and its trials."""
    trials = []
    with simulated_robot(model, seed=1) as robot:
        for fault in faults:
            robot.damage(fault)
        robot.sleep(1.0)

        def act(command):
            trials.append(robot.perform(command))
            return trials[-1]

        return diagnose(certain_of(model), act, **options), trials


def replayed(model, trials, **options):
    robot = ReplayRobot(trials)
    return diagnose(certain_of(model), robot.perform, candidates=lambda: robot.candidates, **options)


def resting(body, count, reach=0.7):
    """Trials of random actions."""
    actions = np.random.default_rng(0).uniform(-reach, reach, (count, len(body)))
    tilts = Statics().tilts([body], actions)[0]
    return [Trial(tuple(a), tuple(tilt)) for a, tilt in zip(actions.tolist(), tilts.tolist(), strict=True)]


@pytest.mark.parametrize("fault", ["6:shortened:30", "3:offset:-12", "7:stuck:20", "2:limp"])
def test_one_fault_is_named_and_measured(fault):
    found, trials = simulated(STARFISH, fault, actions=4)
    part, kind, *amount = fault.split(":")
    assert named(found) == {(int(part), kind)}
    assert found.sure
    assert len(trials) == 4
    if amount:
        in_users_units = found.findings[0].amount * (100 if kind == "shortened" else 180 / math.pi)
        assert in_users_units == pytest.approx(float(amount[0]), abs=4)


def test_two_faults_are_named_and_the_model_is_updated():
    found, _ = simulated(STARFISH, "5:lost", "2:reversed")
    assert named(found) == {(5, "lost"), (2, "reversed")}
    assert found.actions <= 8
    assert found.body.lost == {5}
    assert found.body.joints[1].direction == -1


def test_a_swinging_hip_is_diagnosed_on_a_body_with_its_mass_off_centre():
    body = load_body("quadruped")
    body = replace(body, trunk=replace(body.trunk, mass_center=(0.02, -0.015, 0.0)))
    hip = next(number for number, part in enumerate(body.parts, 1) if part.axis == "swinging")
    assert named(simulated(body, f"{hip}:reversed")[0]) == {(hip, "reversed")}


def test_a_guarded_diagnosis_of_a_sound_robot_begins_small_and_keeps_to_its_limits():
    found, trials = simulated(STARFISH, guarded=True, limits=np.radians([[-50, 30]] * 8))
    commands = np.degrees([trial.command for trial in trials])
    assert not found.findings
    assert found.sure
    assert all(trial.ok for trial in trials)
    assert np.abs(commands[0]).max() <= 25 + 1e-9
    assert -50 - 1e-9 <= commands.min() <= commands.max() <= 30 + 1e-9


def test_the_physical_starfish_is_sound_whatever_the_days_drift(recording):
    for drift in np.radians([[0, 0], [1.5, -1.3]]):
        trials = [replace(trial, tilt=tuple(trial.tilt + drift)) for trial in read_trials(recording)]
        found = replayed(STARFISH, trials)
        assert not found.findings
        assert found.sure


def test_a_lost_leg_is_found_among_real_readings_though_a_pose_tips_the_other_way(recording):
    trials = read_trials(recording)
    commands = np.array([trial.command for trial in trials])
    whole, maimed = Statics().tilts([STARFISH, damaged(STARFISH, "7:lost")], commands)
    tilts = [trial.tilt for trial in trials] + maimed - whole + np.radians([-1, 1])
    tilts[(commands[:, [1, 3]] < 0).all(axis=1), 0] = math.radians(9)
    found = replayed(STARFISH, [replace(t, tilt=tuple(tilt)) for t, tilt in zip(trials, tilts, strict=True)])
    assert named(found) == {(7, "lost")}


def test_ids_in_a_ring_and_reversed_servos_are_found():
    body = random_tree(np.random.default_rng(3), 5)
    wiring = Wiring(servos=(1, 2, 0, 3, 4), signs=(1, -1, 1, -1, -1))
    robot = damaged(body, *wiring.faults())
    found = replayed(body, resting(robot, 40))
    assert {(f.part, f.other) for f in found.findings if f.kind == "swapped"} == {(1, 2), (2, 3), (3, 1)}
    assert {f.part for f in found.findings if f.kind == "reversed"} == {2, 4, 5}
    assert found.body == robot
    assert "part 1 is moved by joint_2" in found.text.lower()


def test_tilts_that_no_fault_gives_are_unexplained():
    rng = np.random.default_rng(0)
    found = replayed(SNAKE, [replace(t, tilt=tuple(rng.uniform(-0.5, 0.5, 2))) for t in resting(SNAKE, 20)])
    assert [finding.kind for finding in found.findings] == ["unexplained"]
    assert not found.sure
    assert found.body == SNAKE


def test_an_overloaded_joint_is_not_driven_as_hard_again():
    diagnoser = Diagnoser(certain_of(SNAKE))
    assert not diagnoser.tell(Trial((0.0, 0.6, 0.0, 0.0), None, status="overload joint_2")).sure
    assert abs(diagnoser.ask()[1]) <= 0.3


def test_a_restarted_diagnoser_asks_the_same():
    first, second = (Diagnoser(certain_of(SNAKE), seed=4) for _ in range(2))
    first.ask()
    for diagnoser in (first, second):
        diagnoser.tell(resting(SNAKE, 1)[0])
    assert (first.ask() == second.ask()).all()


def test_bad_input_is_refused():
    vague = replace(certain_of(SNAKE), parts=(PartBelief(parent=0.3, face=0.2, spread=0.1),) * 4)
    with pytest.raises(BadInput, match="more actions"):
        Diagnoser(vague)
    diagnoser = Diagnoser(certain_of(SNAKE))
    with pytest.raises(BadInput, match="4 joints"):
        diagnoser.tell(Trial((0.0,) * 8, (0.0, 0.0)))
    with pytest.raises(BadInput, match="finite"):
        diagnoser.tell(Trial((0.0,) * 4, (math.nan, 0.0)))
    with pytest.raises(BadInput, match="rows of 4"):
        diagnoser.ask(np.zeros((2, 8)))
    with pytest.raises(CouldNotTell, match="record more"):
        diagnoser.ask(np.zeros((0, 4)))


@pytest.mark.parametrize("error", [0.0, 0.5, 2.0])
def test_joint_sensors_never_count_against_a_sound_servo(error):
    rng, catalogue = np.random.default_rng(0), Catalogue(STARFISH)
    trials = [
        replace(trial, measured=tuple(trial.command + np.radians(rng.normal(0, error, 8))))
        for trial in resting(STARFISH, 100)
    ]
    assert servo_evidence(STARFISH, catalogue, trials).max() < 0.1


def test_a_limp_joint_is_not_cleared_by_falling_to_where_it_was_sent():
    angles = np.radians([[-70, -70], [34, 18], [-23, 11], [70, 70]])  # commanded and read
    trials = [Trial((0, 0, 0, sent), (0.0, 0.0), (0, 0, 0, read)) for sent, read in angles]
    body = replace(SNAKE, parts=tuple(replace(part, limits=tuple(angles[[0, 3], 0])) for part in SNAKE.parts))
    catalogue = Catalogue(body)
    assert servo_evidence(body, catalogue, trials)[catalogue.faults.index(Damage(4, "limp"))] > 7


def test_a_silent_servo_points_to_a_lost_part():
    catalogue = Catalogue(STARFISH)
    evidence = servo_evidence(STARFISH, catalogue, [Trial((0.0,) * 8, None, status="silent joint_6")])
    assert catalogue.faults[1 + (evidence + catalogue.log_priors)[1:].argmax()] == Damage(6, "lost")


@pytest.mark.parametrize("seed", range(5))
def test_a_wiring_does_to_commands_what_its_faults_do_to_the_body(seed):
    rng = np.random.default_rng(seed)
    wiring = Wiring(tuple(rng.permutation(8).tolist()), tuple(rng.choice([-1, 1], 8).tolist()))
    later = [Damage(2, "swapped", other=7), Damage(7, "reversed")]
    command = rng.uniform(-1, 1, 8)
    assert wiring.to_servos(wiring.to_parts(command)) == pytest.approx(command)
    for whole, faults in ((wiring, []), (wiring.including(later), later)):
        centers = damaged(damaged(STARFISH, *faults), *wiring.faults()).frames(command)[0][1:]
        expected = STARFISH.frames(whole.to_parts(command))[0][1:]
        assert centers[list(whole.servos)] == pytest.approx(expected)


def test_each_hypothesis_predicts_the_tilt_of_its_damaged_body():
    body = random_tree(np.random.default_rng(1), 5)
    catalogue, actions = Catalogue(body), np.random.default_rng(1).uniform(-0.4, 0.4, (20, 5))
    rows = [row for row, f in enumerate(catalogue.faults) if row and f.kind not in ("limp", "unexplained")]
    evidence = Evidence(certain_of(body), catalogue, [])
    predicted = evidence.predict(catalogue.singles()[rows], actions, WORKMANSHIPS[0])[..., :2]
    expected = Statics().tilts([damaged(body, catalogue.faults[row]) for row in rows], actions)
    # The coarser path sometimes ends on another face.
    assert (np.abs(predicted - expected).max(axis=2) < 1e-3).mean(axis=1).min() >= 0.7


def test_derivatives_match_finite_differences():
    count, step = 5, 2e-3
    body, goals = (
        random_tree(np.random.default_rng(2), count),
        np.random.default_rng(2).uniform(-0.6, 0.6, (30, count)),
    )
    changes = step * np.vstack([np.zeros(2 * count), np.eye(2 * count)])  # a lane for each zero and length
    zeros, lengths = changes[:, :count], 1 + changes[:, count:]
    poses = (goals + zeros[:, None]).reshape(len(changes), -1)
    out = np.zeros((1, len(goals), WAYS, 2, 1 + SHARED + EACH * count, WIDTH), dtype=np.float32)
    respond(pack(body), *map(into_lanes, (lengths, zeros, poses)), np.zeros((0, 2), np.float32), out)
    tilts, slopes = out[0, :, 0, :, 0], out[0, :, 0, :, 1:, 0]
    differences = (tilts[..., 1 : len(changes)] - tilts[..., :1]) / step
    derivatives = np.concatenate([slopes[..., ZERO], slopes[..., LENGTH]], axis=2)
    assert np.abs(differences).max() > 0.5
    assert np.quantile(np.abs(derivatives - differences), 0.98) < 0.02  # a few steps change the contacts


def test_the_filter_gives_the_least_squares_estimate():
    rng, count, poses, noise = np.random.default_rng(0), 7, 6, 0.05
    slopes, variances = rng.normal(size=(poses, 2, count)), rng.uniform(0.01, 0.05, count)
    tilts = (slopes @ rng.normal(0, 0.05, count)).astype(np.float32)
    responses = np.zeros((1, poses, WAYS, 2, 1 + count, WIDTH), dtype=np.float32)
    responses[0, :, :, :, 1:] = slopes[:, None, :, :, None]
    prior = into_lanes(np.tile(variances, (WIDTH, 1)))
    predictions, means = np.zeros((1, poses, WAYS, 5, WIDTH), dtype=np.float32), np.empty_like(prior)
    run_filter(responses, prior, np.full(poses, noise**2, np.float32), 0.0, tilts, predictions, means)
    design = slopes.reshape(-1, count)
    expected = np.linalg.solve(design.T @ design + np.diag(noise**2 / variances), design.T @ tilts.ravel())
    assert means[0, :, 0] == pytest.approx(expected, abs=1e-4)
