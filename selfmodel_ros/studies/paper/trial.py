"""One trial of one method, measured after each cycle."""

import math
from typing import Any

import numpy as np

from selfmodel_ros.body.model import Body, objective_error
from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.methods import make_estimator, make_explorer
from selfmodel_ros.modeling.paper.climber import MODELS, subjective_errors
from selfmodel_ros.modeling.paper.explorer import disagreement, unreliability
from selfmodel_ros.modeling.paper.genotype import mutants_of
from selfmodel_ros.modeling.paper.prediction import model_backend, sensed
from selfmodel_ros.modeling.paper.variants import VARIANTS
from selfmodel_ros.physics.backend import Backend
from selfmodel_ros.robots.replay import ReplayRobot
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.studies.paper.plan import Plan
from selfmodel_ros.studies.paper.results import label, lowered_by

Row = dict[str, Any]
NO_ACTION = {"status": "no action left", "lowered": "", "disagreement_deg2": None, "unreliability_deg": None}


def run_trial(task: tuple[Plan, str, int]) -> dict[str, Any]:
    """The record of a plan's method and trial number. It is the same on any worker."""
    plan, method, number = task
    seed, backend = plan.seed + number - 1, model_backend(plan.physics)
    estimator = make_estimator(plan.parts, method, seed, plan.physics)
    explorer = make_explorer(plan.parts, method, seed, plan.physics)
    rng = np.random.default_rng(seed)
    log: list[Trial] = []
    rows: list[Row] = []
    belief = estimator.update(log)
    robot = _robot(plan, seed)
    for _ in range(plan.actions):
        try:
            command = explorer.choose(belief, log, robot.candidates)
        except CouldNotTell:  # its last answer stands
            rows.append(NO_ACTION | _answer(belief, log, plan.truth, backend))
            continue
        fitness = _fitness(belief, command, method, backend, rng) if log else {}
        log.append(robot.perform(command))
        belief = estimator.update(log)
        answer = _answer(belief, log, plan.truth, backend)
        rows.append(NO_ACTION | fitness | answer | _action(plan.parts, log[-1]))
    models = [
        {"parents": body.parents, "centers": body.flat_centers().tolist()}
        for body in belief.ensemble[:MODELS]
    ]
    return {"method": method, "trial": number, "seed": seed, "cycles": rows, "models": models}


def _robot(plan: Plan, seed: int) -> Performer:
    if plan.recording is not None:
        return ReplayRobot(plan.recording)
    from selfmodel_ros.studies.paper.target import TargetRobot  # a recording needs no PyBullet

    return TargetRobot(plan.truth, seed, plan.ideal)


def _action(parts: PartSet, trial: Trial) -> Row:
    angles = {f"command_{number}": angle for number, angle in enumerate(trial.command, 1)}
    angles |= zip(("roll", "pitch"), trial.tilt or (), strict=False)
    degrees = {name: math.degrees(angle) for name, angle in angles.items()}
    return {"status": trial.status, "lowered": label(lowered_by(parts, trial.command)), **degrees}


def _fitness(belief: Belief, command: Array, method: str, backend: Backend, rng: np.random.Generator) -> Row:
    """The terms of Eq. 3 for the models that chose an action. The second is for mutants drawn afresh."""
    tilts = sensed(backend.tilts(belief.ensemble, command[None]))
    row = {"disagreement_deg2": disagreement(tilts)[0]}
    if method in VARIANTS and VARIANTS[method].reliability:
        mutant_tilts = sensed(backend.tilts(mutants_of(belief.ensemble, rng), command[None]))
        row["unreliability_deg"] = unreliability(tilts, mutant_tilts)[0]
    return row


def _answer(belief: Belief, log: list[Trial], truth: Body, backend: Backend) -> Row:
    best = worst = None
    if usable := [trial for trial in log if trial.ok]:
        predicted = backend.tilts(
            (belief.best, *belief.ensemble), np.array([trial.command for trial in usable])
        )
        measured = np.array([trial.tilt for trial in usable])
        errors = np.degrees(subjective_errors(sensed(predicted), sensed(measured)))
        best, worst = errors[0], errors.max()
    return {
        "objective_error_cm": 100 * objective_error(belief.best, truth),
        "subjective_error_deg": best,
        "worst_error_deg": worst,
        "diversity_cm": 100 * np.mean([part.spread for part in belief.parts]),
        "parents_right": int(belief.best.parents == truth.parents),
        "right": int(belief.best.structure == truth.structure),
        "confidence": belief.confidence,
    }
