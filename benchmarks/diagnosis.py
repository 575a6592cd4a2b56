"""How often diagnosis is right, on robots in PyBullet and on the physical starfish's recording.

    python benchmarks/diagnosis.py [ROW...] [--seeds 30]
    python benchmarks/diagnosis.py speed

The simulated robots have masses, joint offsets and noise that the diagnoser does not know.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from diagnosis_recordings import another_day

from selfmodel_ros import SelfModeler
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import KINDS, Damage, damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import kind_of
from selfmodel_ros.modeling.diagnosis.diagnoser import Diagnoser
from selfmodel_ros.modeling.diagnosis.verdict import Diagnosis
from selfmodel_ros.modeling.diagnosis.wiring import Wiring
from selfmodel_ros.robots.replay import ReplayRobot
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.model_file import certain_of

STARFISH = load_body("starfish")
RECORDING = Path(__file__).parents[2] / "shared" / "starfish" / "intact.csv"


@dataclass
class Outcome:
    faults: list[Damage]
    at_limit: Diagnosis  # after the row's number of actions, or at the stop if that came sooner
    final: Diagnosis
    aborts: int
    wiring: Wiring | None = None  # where the faults are only the steps that lead to it

    def is_right(self, diagnosis: Diagnosis) -> bool:
        if self.wiring:
            wired = damaged(STARFISH, *self.faults)
            return (diagnosis.body.parts, diagnosis.body.joints) == (wired.parts, wired.joints)
        if any(fault.kind == "unexplained" for fault in self.faults):
            return any(finding.kind == "unexplained" for finding in diagnosis.findings)
        truth = {
            (part, kind_of(fault)) for fault in self.faults for part in (fault.part, fault.other) if part
        }
        return {(finding.part, finding.kind) for finding in diagnosis.findings} == truth


def random_fault(rng: np.random.Generator, body: Body, kind: str, parts: list[int]) -> Damage:
    """From the smallest fault that the targets cover, upwards."""
    part, other = rng.permutation(parts)[[0, -1]].tolist()
    amounts = {
        "shortened": rng.uniform(0.2, 0.78),
        "offset": math.radians(rng.uniform(10, 30)) * rng.choice([-1, 1]),
        "stuck": math.radians(rng.uniform(-30, 30)),
    }
    return Damage(part, kind, amounts.get(kind, 0.0), other if kind == "swapped" else 0)


def follow(
    belief: Belief, robot: Performer, faults: list[Damage], seed: int, limit: int, finish: bool = True
) -> Outcome:
    """Diagnose up to `limit` actions or, with `finish`, until the diagnoser stops by itself."""
    diagnoser, aborts = Diagnoser(belief, seed), 0
    at_limit = diagnoser.diagnosis
    while (finish or diagnoser.diagnosis.actions < limit) and not diagnoser.done:
        action = diagnoser.ask(robot.candidates)
        if diagnoser.done:  # even the best action would tell nothing
            break
        trial = robot.perform(action)
        aborts += not trial.ok
        if diagnoser.tell(trial).actions <= limit:
            at_limit = diagnoser.diagnosis
    return Outcome(faults, at_limit, diagnoser.diagnosis, aborts)


def simulate(model: Body, faults: list[Damage], seed: int, limit: int, finish: bool = True) -> Outcome:
    with simulated_robot(model, seed) as robot:
        for fault in faults:
            robot.damage(fault)
        robot.sleep(1.0)
        return follow(certain_of(model), robot, faults, seed, limit, finish)


def one_fault(model: Body, seed: int, limit: int = 4) -> Outcome:
    fault = random_fault(np.random.default_rng(seed), model, KINDS[seed % len(KINDS)], list(model.order))
    return simulate(model, [fault], seed, limit, finish=False)


def two_faults(seed: int) -> Outcome:
    rng = np.random.default_rng(seed)
    hips = rng.permutation([part for part in STARFISH.order if not STARFISH.parents[part - 1]])[:2]
    faults = [random_fault(rng, STARFISH, str(rng.choice(KINDS)), list(STARFISH.branch(hip))) for hip in hips]
    return simulate(STARFISH, faults, seed, 8, finish=False)


def edge_fault(seed: int) -> Outcome:
    """The smallest faults that count."""
    kind, amount = [("shortened", 0.2), ("offset", math.radians(10)), ("offset", -math.radians(10))][seed % 3]
    return simulate(STARFISH, [Damage(seed // 3 % len(STARFISH) + 1, kind, amount)], seed, 4, finish=False)


def miswired(model: Body, seed: int) -> Outcome:
    """Two ids swapped and another servo reversed; on odd seeds a second pair is swapped too."""
    a, b, c, d, e = (np.random.default_rng(seed).permutation(len(model))[:5] + 1).tolist()
    faults = [Damage(a, "swapped", other=b), Damage(c, "reversed"), Damage(d, "swapped", other=e)]
    return simulate(model, faults[: 2 + seed % 2], seed, 8, finish=False)


def shuffled(seed: int) -> Outcome:
    """The ids in any order, and two servos reversed; on every third seed, all servos reversed instead."""
    rng, count = np.random.default_rng(seed), len(STARFISH)
    wiring = Wiring(
        tuple(rng.permutation(count).tolist()), tuple(rng.permutation([-1, -1] + [1] * (count - 2)).tolist())
    )
    wiring = wiring if seed % 3 else Wiring(tuple(range(count)), (-1,) * count)
    return replace(simulate(STARFISH, wiring.faults(), seed, 16), wiring=wiring)


def ruler_built(seed: int) -> Outcome:
    """Sound, or with a servo reversed, or with two ids swapped; and unlike its URDF in every other way.

    Sizes and masses are up to 10% off, and the zeros and the IMU up to 5°.
    """
    rng, angle = np.random.default_rng(seed), math.radians(5)
    built = replace(STARFISH, imu_rotation=(*rng.uniform(-angle, angle, 2).tolist(), 0.0))
    for part in STARFISH.order:
        cut, offset = rng.uniform(-0.1, 0.1), rng.uniform(-angle, angle)
        built = damaged(built, Damage(part, "shortened", cut), Damage(part, "offset", offset))
    faults = [random_fault(rng, STARFISH, ("reversed", "swapped")[seed % 2], list(STARFISH.order))] * (
        seed % 3 > 0
    )
    with simulated_robot(damaged(built, *faults), seed) as robot:
        return follow(certain_of(STARFISH), robot, faults, seed, 8, finish=False)


@cache
def identified(seed: int) -> Belief:
    modeler = SelfModeler("starfish", seed)
    with simulated_robot(STARFISH, seed) as robot:
        while not modeler.sure:
            trial = robot.perform(modeler.ask())
            modeler.tell(trial.command, trial.tilt) if trial.ok else modeler.reject(trial.command)
    return modeler.belief


def days_later(seed: int) -> Outcome:
    """Each 20 seeds share a robot and the model that it identified. Every third is sound; all drift 1.5°."""
    rng, first = np.random.default_rng(seed), seed // 20 * 20
    faults = [random_fault(rng, STARFISH, KINDS[seed % len(KINDS)], list(STARFISH.order))] * (seed % 3 > 0)
    with simulated_robot(STARFISH, first) as robot:
        heading = rng.uniform(0, math.tau)
        robot.world.set_slope(math.radians(1.5) * np.array([math.cos(heading), math.sin(heading)]))
        for fault in faults:
            robot.damage(fault)
        robot.sleep(1.0)
        return follow(identified(first), robot, faults, seed, 4, finish=False)


def off_centre(body: Body, seed: int) -> Body:
    """Every mass is up to 30% of its box's sides from the centre."""
    rng = np.random.default_rng(seed)
    trunk, *parts = (replace(b, mass_center=tuple(rng.uniform(-0.3, 0.3, 3) * b.size)) for b in body.boxes)
    return replace(body, trunk=trunk, parts=tuple(parts))


def stranger(seed: int) -> Outcome:
    """Another robot altogether, for which the right answer is "unexplained"."""
    with simulated_robot(random_tree(np.random.default_rng(seed)), seed) as robot:
        return follow(certain_of(STARFISH), robot, [Damage(0, "unexplained")], seed, 8)


def replayed(belief: Belief, recording: list[Trial], case: str, seed: int) -> Outcome:
    rng = np.random.default_rng(seed)
    leg = int(rng.integers(5, 9))
    faults = {
        "lost": [Damage(leg, "shortened", rng.uniform(0.88, 0.99))],  # a bracket stays behind
        "40-70% shorter": [Damage(leg, "shortened", rng.uniform(0.4, 0.7))],
        "20-40% shorter": [Damage(leg, "shortened", rng.uniform(0.2, 0.4))],
    }.get(case, [])
    trials = recording if case == "as it is" else another_day(recording, STARFISH, faults, rng)
    return follow(belief, ReplayRobot(trials), faults, seed, 4)


@cache
def fitted_to_recording() -> Belief:
    modeler = SelfModeler("starfish")
    for trial in read_trials(RECORDING):
        modeler.tell(trial.command, trial.tilt, trial.measured)
    return modeler.belief


def recorded(case: str, seed: int) -> Outcome:
    """Odd seeds use the model that was fitted to the recording, and even seeds the built-in one."""
    belief = fitted_to_recording() if seed % 2 else certain_of(STARFISH)
    return replayed(belief, read_trials(RECORDING), case, seed)


def recorded_rows(*cases: str) -> list[tuple[str, Callable[[int], Outcome]]]:
    if not RECORDING.is_file():
        print("The physical starfish's recording is not beside this checkout, so its rows are left out.")
        return []
    return [(f"recording, {case} (4)", partial(recorded, case)) for case in cases]


def tree(seed: int, parts: int) -> Body:
    return random_tree(np.random.default_rng(seed), parts)


ROWS: dict[str, Callable[[], Iterable[tuple[str, Callable[[int], Outcome]]]]] = {
    "one": lambda: [("one fault (4)", partial(one_fault, STARFISH))],
    "edge": lambda: [("20% shorter or 10° off (4)", edge_fault)],
    "two": lambda: [("two faults on different legs (8)", two_faults)],
    "sound": lambda: [("sound (4)", lambda seed: simulate(STARFISH, [], seed, 4))],
    "bodies": lambda: [
        ("quadruped, masses off centre (4)", lambda s: one_fault(off_centre(load_body("quadruped"), s), s)),
        ("hexapod (4)", partial(one_fault, load_body("hexapod"))),
        ("random tree (4)", lambda seed: one_fault(tree(seed, 8), seed)),
    ],
    "wiring": lambda: [
        ("swapped ids and a reversed servo (8)", partial(miswired, STARFISH)),
        ("ids shuffled, or all servos reversed (16)", shuffled),
    ],
    "ruler": lambda: [("built with a ruler, sound or miswired (8)", ruler_built)],
    "identified": lambda: [("identified days before, sound or not (4)", days_later)],
    "strange": lambda: [("another robot (8)", stranger)],
    "intact": partial(recorded_rows, "as it is"),
    "recorded": partial(recorded_rows, "sound", "lost", "40-70% shorter"),
    "slight": partial(recorded_rows, "20-40% shorter"),
}


def speed() -> None:
    """Thinking between two actions, beside the time that the robot takes for one."""
    print("parts  median s  longest s  robot s  robot/median")
    for parts in (4, 8, 16):
        waits, moves = [], []
        for seed in range(1000, 1004):
            body = tree(seed, parts)
            with simulated_robot(body, seed) as robot:
                robot.damage(Damage(body.order[-1], "shortened", 0.5))
                start, diagnoser = time.perf_counter(), Diagnoser(certain_of(body), seed)
                for _ in range(6):
                    action = diagnoser.ask()
                    waits.append(time.perf_counter() - start)
                    began, trial = robot.now(), robot.perform(action)
                    moves.append(robot.now() - began)
                    start = time.perf_counter()
                    diagnoser.tell(trial)
        wait, move = np.median(waits[6:]), np.median(moves)  # the first seed may compile
        print(f"{parts:5} {wait:9.2f} {max(waits[6:]):10.2f} {move:8.1f} {move / wait:13.0f}", flush=True)


def show(name: str, outcomes: list[Outcome], verbose: bool) -> None:
    right = [sum(each.is_right(getattr(each, when)) for each in outcomes) for when in ("at_limit", "final")]
    claimed = np.mean([each.at_limit.probability for each in outcomes])
    sure = [each.is_right(each.final) for each in outcomes if each.final.sure]
    actions = [each.final.actions for each in outcomes]
    print(
        f"{name:50} {len(outcomes):4} {right[0]:6} {claimed:8.0%} {right[1]:8} {sum(sure):7}/{len(sure):<3}"
        f" {np.median(actions):7g} {sum(each.aborts for each in outcomes):6}/{sum(actions)}",
        flush=True,
    )
    for each in outcomes if verbose else ():
        if not (each.is_right(each.at_limit) and each.is_right(each.final)):
            print(f"    {each.faults}\n        {each.at_limit.text}")
            print(f"        {each.final.actions}: {each.final.text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"{', '.join(ROWS)} or speed")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    args = parser.parse_args()
    if args.rows == ["speed"]:
        return speed()
    print(f"{'case (limit of actions)':50} runs  right  claimed  at stop  right/sure  actions  abandoned")
    for rows in args.rows:
        for name, run in ROWS[rows]():
            show(name, [run(seed) for seed in range(args.first, args.first + args.seeds)], args.verbose)
    return None


if __name__ == "__main__":
    main()
