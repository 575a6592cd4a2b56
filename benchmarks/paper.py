"""The targets of the 2007 study.

python benchmarks/paper.py study      the paper's 150 trials, robot and figures included
python benchmarks/paper.py thinking   one trial of variant iii on each back end; PyBullet's is extrapolated
python benchmarks/paper.py default    the default method beside variant iii
python benchmarks/paper.py reasons    whether the legs' width or Eq. 3's unit explains the failed claims
"""

import argparse
import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.modeling.paper import explorer as testing_phase
from selfmodel_ros.modeling.paper.climber import GENERATIONS, MODELS
from selfmodel_ros.modeling.paper.estimator import PaperEstimator
from selfmodel_ros.modeling.paper.explorer import PaperExplorer
from selfmodel_ros.modeling.paper.genotype import mutants_of
from selfmodel_ros.modeling.paper.prediction import model_backend
from selfmodel_ros.modeling.paper.variants import CYCLES, VARIANTS
from selfmodel_ros.studies.paper.claims import ERROR, LATE
from selfmodel_ros.studies.paper.plan import Plan
from selfmodel_ros.studies.paper.results import Results, action_kinds
from selfmodel_ros.studies.paper.target import TargetRobot
from selfmodel_ros.studies.paper.trial import run_trial
from selfmodel_ros.studies.statistics import bootstrap, mean_of

SEED = 1000
BLADE = 0.004  # m; the width of upper legs that the body has to balance on
SAMPLED_CYCLES = (1, 8, 16)


def run_study(folder, methods, *flags):
    """Wall and CPU seconds of the real command on two workers."""
    command = ["study", "--seed", SEED, "--workers", 2, "--out", folder, "--methods", *methods, *flags]
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(
        [sys.executable, "-m", "selfmodel_ros", *map(str, command)], check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def study(args, folder):
    model_backend("statics").tilts([load_body("starfish")], np.zeros((1, 8)))  # compile beforehand
    wall, cpu = run_study(folder, VARIANTS)
    print(f"150 trials on 2 workers ({os.cpu_count()} cores): {wall:.0f} s, {cpu:.0f} CPU s; target 180 s")


def timed_trial(physics):
    """The CPU seconds of thinking in one whole trial, its log, and the belief after each cycle."""
    body = load_body("starfish")
    estimator, explorer = (
        role(body.part_set(), "iii", SEED, physics) for role in (PaperEstimator, PaperExplorer)
    )
    log, beliefs, seconds = [], [estimator.update([])], 0.0
    robot = TargetRobot(body, SEED)
    for _ in range(CYCLES):
        seconds -= time.process_time()
        command = explorer.choose(beliefs[-1], log)
        seconds += time.process_time()
        log.append(robot.perform(command))
        seconds -= time.process_time()
        beliefs.append(estimator.update(log))
        seconds += time.process_time()
    return seconds, log, beliefs


def extrapolated(log, beliefs):
    """PyBullet's seconds, from one generation of children at a few cycles of the solver's trial."""
    bullet, rng, samples = model_backend("pybullet"), np.random.default_rng(SEED), []
    commands = np.array([trial.command for trial in log])
    bullet.tilts(beliefs[0].ensemble[:1], commands[:1])
    for cycle in SAMPLED_CYCLES:
        children, began = mutants_of(beliefs[cycle].ensemble, rng), time.process_time()
        bullet.tilts(children, commands[:cycle])
        samples.append(time.process_time() - began)
    cycles = np.arange(1, CYCLES + 1)
    climbing = (GENERATIONS + 1) * np.interp(cycles, SAMPLED_CYCLES, samples).sum()
    choice_poses = 2 * MODELS * (36 - cycles[:-1]).sum()  # models and mutants, on the unused actions
    poses = (GENERATIONS + 1) * MODELS * cycles.sum() + choice_poses
    note = (
        f"extrapolated from {MODELS * sum(SAMPLED_CYCLES)} of {poses} poses, which took {sum(samples):.1f} s"
    )
    return climbing + choice_poses * samples[-1] / (MODELS * CYCLES), note


def thinking(args, folder):
    timed_trial("statics")  # loads or compiles the solver
    solver, log, beliefs = timed_trial("statics")
    bullet, note = (
        (timed_trial("pybullet")[0], "measured whole") if args.whole else extrapolated(log, beliefs)
    )
    print(f"solver    {solver:9.2f} CPU s  measured whole")
    print(f"PyBullet  {bullet:9.0f} CPU s  {note}")
    print(f"ratio     {bullet / solver:9.0f}        target 1000")


def default(args, folder):
    if not args.read:
        run_study(folder, ("iii", "default"))
    rows = [
        row
        for each in args.read or [folder]
        for row in csv.DictReader((each / "study.csv").read_text().splitlines())
    ]
    paper, ours = (
        np.reshape(
            [float(row["objective_error_cm"]) for row in rows if row["method"] == method], (-1, CYCLES)
        )
        for method in ("iii", "default")
    )
    goal = paper[:, -1].mean()
    print("actions  iii, cm               default, cm")
    for cycle in range(CYCLES):
        print(f"{cycle + 1:7}  {mean_of(paper[:, cycle]).text(2):21} {mean_of(ours[:, cycle]).text(2)}")
    reached = next((cycle for cycle, error in enumerate(ours.mean(axis=0), 1) if error <= goal), "no")
    print(f"default reaches iii's final {goal:.2f} cm after {reached} actions; target 6")
    for name, middle in (("mean", np.mean), ("median", np.median)):
        ratio = bootstrap(lambda a, b, middle=middle: middle(a) / middle(b), paper[:, -1], ours[:, -1])
        print(f"ratio of the {name} errors after {CYCLES} actions: {ratio.text()}; target 10")


def reasons(args, folder):
    starfish = load_body("starfish")
    blades = tuple(replace(part, size=(part.size[0], BLADE, part.size[2])) for part in starfish.parts[:4])
    narrow = replace(starfish, parts=blades + starfish.parts[4:])
    in_degrees = testing_phase.unreliability
    print("body      variant  unit     balancing actions taken, %  error from cycle 14, cm")
    for name, body, method, unit in (
        ("starfish", starfish, "iii", "radians"),
        ("narrow", narrow, "ii", "degrees"),
        ("narrow", narrow, "iii", "degrees"),
        ("narrow", narrow, "iii", "radians"),
    ):
        # On so narrow a base, only a robot without errors stays upright as the paper's does.
        plan = Plan(body, body.part_set(), (method,), seed=SEED, ideal=body is narrow)
        weight = np.degrees(1) if unit == "radians" else 1  # Eq. 3 in radians, divided by (π/180)²
        with mock.patch.object(
            testing_phase, "unreliability", lambda *tilts, w=weight: w * in_degrees(*tilts)
        ):
            records = [run_trial((plan, method, number + 1)) for number in range(plan.trials)]
        results = Results(plan, {method: records})
        taken = bootstrap(np.mean, 100 * results.chose(method, action_kinds(body)["balancing"]).mean(axis=1))
        error = mean_of(results.values(method, ERROR)[:, LATE].mean(axis=1))
        print(f"{name:9} {method:8} {unit:8} {taken.text(0):27} {error.text()}", flush=True)


if __name__ == "__main__":
    targets = {target.__name__: target for target in (study, thinking, default, reasons)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", nargs="?", choices=targets, help="default: all")
    parser.add_argument("--out", type=Path, help="keep the studies in this folder")
    parser.add_argument("--whole", action="store_true", help="thinking: run all of PyBullet's trial (hours)")
    parser.add_argument("--read", type=Path, nargs="+", help="default: use these finished studies")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [args.target] if args.target else targets:
            targets[name](args, (args.out or Path(scratch)) / name)
