"""How often the default method finds the right body, on seeds that it was not tuned on.

    python benchmarks/identify.py [CASE ...] [--seeds 30] [--first-seed 1000] [--keep DIR]

All cases take about 70 minutes of one core. With --keep, finished runs are stored and not run again.
"""

import argparse
import math
import pickle
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from selfmodel_ros import SelfModeler
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body, objective_error
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.samples import home_built, random_tree, rearranged
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.replay import ReplayRobot
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.studies.workers import run_all

RECORDING = Path(__file__).parents[2] / "shared" / "starfish" / "intact.csv"


class Case(NamedTuple):
    build: Callable[[np.random.Generator], tuple[PartSet, Body]]  # the parts file, and the robot
    marks: tuple[int, ...]  # the counts of actions to report
    stops_when_sure: bool = False


class Answer(NamedTuple):
    parents_right: bool
    right: bool
    error: float  # m
    confidence: float
    aborted: bool


class Run(NamedTuple):
    answers: list[Answer]  # one after each action
    first_sure: Belief | None
    truth: Body


def described(body: Body) -> tuple[PartSet, Body]:
    return body.part_set(), body


CASES = {
    "starfish": Case(lambda _: described(load_body("starfish")), (4, 6, 8)),
    "recording": Case(lambda _: described(load_body("starfish")), (8, 10, 12, 16)),
    "trees": Case(lambda rng: described(random_tree(rng)), (8, 12, 16)),
    "snake": Case(lambda _: described(load_body("snake")), (8,), True),
    "home-starfish": Case(lambda rng: home_built(load_body("starfish"), rng), (24,), True),
    "home-quadruped": Case(lambda rng: home_built(load_body("quadruped"), rng), (24,), True),
    "hexapod": Case(lambda _: described(load_body("hexapod")), (32,), True),
    "rearranged": Case(lambda rng: described(rearranged(load_body("starfish"), rng)), (16,), True),
}


def identify(name: str, seed: int) -> Run:
    case = CASES[name]
    parts, truth = case.build(np.random.default_rng([seed, 99]))
    robot = ReplayRobot(read_trials(RECORDING)) if name == "recording" else simulated_robot(truth, seed)
    modeler, answers, first_sure = SelfModeler(parts, seed), [], None
    while len(answers) < case.marks[-1] and not (case.stops_when_sure and first_sure):
        try:
            trial = robot.perform(modeler.ask(robot.candidates))
        except CouldNotTell:
            break
        if trial.ok:
            modeler.tell(trial.command, trial.tilt, trial.measured)
        else:
            modeler.reject(trial.command)
        best, right = modeler.best, modeler.best.structure == truth.structure
        error = objective_error(best, truth)
        answers.append(Answer(best.parents == truth.parents, right, error, modeler.confidence, not trial.ok))
        first_sure = first_sure or (modeler.belief if modeler.sure else None)
    return Run(answers, first_sure, truth)


def kept_run(folder: Path, name: str, seed: int) -> Run:
    path = folder / f"{name}-{seed}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(identify(name, seed)))
    return pickle.loads(path.read_bytes())


def report(name: str, runs: list[Run]) -> None:
    print(f"{name}, {len(runs)} seeds")
    for mark in CASES[name].marks:
        parents, right, errors, *_ = np.array([run.answers[:mark][-1] for run in runs]).T
        counts = f"parents right {parents.sum():.0f}, faces too {right.sum():.0f}"
        print(f"  {mark:2} actions: {counts}, median error {100 * np.median(errors):.2f} cm")
    answers = [answer for run in runs for answer in run.answers]
    confident = [answer.right for answer in answers if answer.confidence >= 0.95]
    print(f"  answers at 0.95 or more: {sum(confident)} of {len(confident)} right")
    print(f"  actions aborted: {sum(answer.aborted for answer in answers)} of {len(answers)}")
    if sure := [(run.first_sure, run.truth) for run in runs if run.first_sure]:
        actions = [belief.actions for belief, _ in sure]
        right = sum(belief.best.structure == truth.structure for belief, truth in sure)
        print(f"  sure in {len(sure)} runs, right in {right}; median {np.median(actions):g} actions")
        joints = [pair for each, truth in sure for pair in zip(each.best.joints, truth.joints, strict=True)]
        signs = sum(found.direction == true.direction for found, true in joints)
        miss = math.degrees(np.median([abs(found.zero - true.zero) for found, true in joints]))
        print(f"  then {signs} of {len(joints)} directions right; median miss of a zero {miss:.1f}°")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.cases or CASES:
            if name == "recording" and not RECORDING.exists():
                print(f"recording: skipped, since {RECORDING} is absent")
            else:
                report(name, list(run_all(partial(kept_run, folder, name), seeds, options.workers)))


if __name__ == "__main__":
    main()
