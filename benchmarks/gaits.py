"""How good the gaits are, judged in PyBullet on robots and floors that the search has not seen.

original    beside the original search, which runs on 5 seeds and takes 4 minutes for each
identified  from a self-identified model, beside the true body
directions  the starfish's other directions, on 3 seeds
bodies      other bodies, on 2 seeds
speed       wall-clock times on an idle machine, beside one fifteenth of the original search
"""

import time
from dataclasses import replace

import numpy as np
from gait_hill_climber import CLIMBERS, climb
from gait_judge import STARFISH, Result, Session, judged, mean_speed, searched, show

from selfmodel_ros import SelfModeler
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.samples import home_built, random_tree
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.gait.cycle import DIRECTIONS, Gait
from selfmodel_ros.gait.search import find_gait
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.walker import Walker
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.model_file import certain_of


def from_true_body(session: Session, seeds: range, direction: str = "forward") -> list[Result]:
    belief = certain_of(STARFISH)
    return [
        session.once(f"{direction}-{seed}", searched, belief, STARFISH, seed, direction) for seed in seeds
    ]


def one_climber(seed: int, climber: int) -> tuple[Gait, float]:
    start = time.process_time()
    return climb(STARFISH, seed, climber), time.process_time() - start


def climbed(session: Session, seed: int) -> Result:
    climbers = [session.once(f"climber-{seed}-{each}", one_climber, seed, each) for each in range(CLIMBERS)]
    gaits, seconds = zip(*climbers, strict=True)
    return judged(max(gaits, key=lambda gait: gait.speed), sum(seconds), STARFISH, seed, abort=False)


def original(session: Session) -> None:
    ours = from_true_body(session, session.seeds)
    show("ours", ours)
    theirs = [climbed(session, seed) for seed in session.seeds[:5]]
    show("15 x 200 hill climber", theirs)
    times = [np.mean([result.seconds for result in results]) for results in (theirs, ours)]
    ratio = mean_speed(ours) / mean_speed(theirs)
    print(f"{ratio:.2f} times its speed in 1/{times[0] / times[1]:.0f} of its time")
    for name, results in (("ours", ours), ("its", theirs)):
        gaits = [result.gait for result in results if result.gait]
        print(
            f"{name}: within ±{np.degrees(max(np.abs(gait.poses).max() for gait in gaits)):.0f}°,"
            f" up to {np.degrees(max(gait.joint_speeds.max() for gait in gaits)):.0f}°/s,"
            f" {100 * np.mean([gait.speed for gait in gaits]):.1f} cm/s in the search's own simulation"
        )


def identify(seed: int) -> Belief:
    modeler = SelfModeler(STARFISH.part_set(), seed)
    with simulated_robot(STARFISH, seed) as robot:
        while not modeler.sure:
            try:
                trial = robot.perform(modeler.ask())
            except CouldNotTell:
                break
            if trial.tilt is None:
                modeler.reject(trial.command)
            else:
                modeler.tell(trial.command, trial.tilt, trial.measured)
    return modeler.belief


def identified(session: Session) -> None:
    beliefs, results = [], []
    for seed in session.seeds:
        beliefs.append(session.once(f"belief-{seed}", identify, seed))
        results.append(session.once(f"identified-{seed}", searched, beliefs[-1], STARFISH, seed))
    known = from_true_body(session, session.seeds)
    show("from the true body", known)
    show("from a self-identified model", results)
    right = sum(belief.best.structure == STARFISH.structure for belief in beliefs)
    print(
        f"{mean_speed(results) / mean_speed(known):.0%} of the speed; {right} models right,"
        f" after a median of {np.median([belief.actions for belief in beliefs]):g} actions"
    )


def directions(session: Session) -> None:
    for direction in list(DIRECTIONS)[1:]:
        unit = "°/s" if direction.startswith("turn") else "cm/s"
        show(f"starfish, {direction}", from_true_body(session, session.seeds[:3], direction), unit)


def other_bodies(seed: int) -> dict[str, Body]:
    rng = np.random.default_rng(seed)
    return {
        **{name: load_body(name) for name in ("snake", "quadruped", "hexapod")},
        "starfish, miswired": home_built(STARFISH, rng)[1],
        "starfish, off centre": replace(
            STARFISH, trunk=replace(STARFISH.trunk, mass_center=(0.03, -0.03, 0.02))
        ),
        **{f"random tree of {count}": random_tree(rng, count) for count in (4, 8, 16)},
    }


def bodies(session: Session) -> None:
    results: dict[str, list[Result]] = {}
    for seed in session.seeds[:2]:
        for name, body in other_bodies(seed).items():
            result = session.once(f"{name}-{seed}", searched, certain_of(body), body, seed)
            results.setdefault(name, []).append(result)
    for name, row in results.items():
        show(name, row)


def speed(session: Session) -> None:
    def seconds(task, *arguments) -> float:
        start = time.perf_counter()
        task(*arguments)
        return time.perf_counter() - start

    seed = session.seeds[0]
    walker, cycles = Walker([STARFISH]), np.random.default_rng(seed).uniform(-0.7, 0.7, (40_000, 4, 8))
    walker.strides(cycles[:1])
    print(f"walker: {1e6 * seconds(walker.strides, cycles) / len(cycles):.1f} µs a gait")
    ours = np.median([seconds(find_gait, STARFISH, "forward", (), each) for each in session.seeds[:3]])
    theirs = CLIMBERS * seconds(climb, STARFISH, seed, 0)
    print(f"starfish: {ours:.1f} s; the original, from one climber: {theirs:.0f} s; 1/{theirs / ours:.0f}")
    for count in (4, 8, 16):
        print(f"{count} parts: {seconds(find_gait, other_bodies(seed)[f'random tree of {count}']):.1f} s")


if __name__ == "__main__":
    rows = {row.__name__: row for row in (original, identified, directions, bodies, speed)}
    session = Session(__doc__, list(rows))
    for name in session.rows:
        rows[name](session)
