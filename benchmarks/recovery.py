"""Recovery from one fault: diagnose the damaged starfish in PyBullet, then rehearse a gait on the result.

known  beside a gait from the true damaged body
ite    beside Intelligent Trial and Error
"""

import math
import time
import zlib
from dataclasses import dataclass, replace

import numpy as np
from gait_judge import STARFISH, Result, Session, judged, mean_speed, searched, show
from recovery_ite import TRIAL_SECONDS, TRIALS, Map, adapt, build_map

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.damage import Damage, damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.diagnosis import diagnose
from selfmodel_ros.runs.model_file import certain_of

KINDS = ("lost", "shortened", "stuck", "limp", "offset", "reversed")


@dataclass(frozen=True)
class Diagnosed:
    belief: Belief | None  # None if the robot would refuse to walk on it
    robot: Body  # the truth, with its own errors
    robot_seconds: float
    seconds: float  # of CPU, without the simulator's


def fault_of(seed: int) -> Damage:
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    amounts = {
        "shortened": rng.uniform(0.2, 0.78),
        "stuck": math.radians(rng.uniform(-30, 30)),
        "offset": math.radians(rng.uniform(10, 30)) * rng.choice([-1, 1]),
    }
    return Damage(int(rng.integers(len(STARFISH))) + 1, kind, amounts.get(kind, 0.0))


def diagnosed(seed: int) -> Diagnosed:
    simulating = []

    def act(command):
        start = time.process_time()
        trial = robot.perform(command)
        simulating.append(time.process_time() - start)
        return trial

    with simulated_robot(STARFISH, seed) as robot:
        robot.damage(fault_of(seed))
        robot.sleep(1.0)
        began, start = robot.now(), time.process_time()
        found = diagnose(certain_of(STARFISH), act, seed)
        seconds = time.process_time() - start - sum(simulating)
        return Diagnosed(found.belief if found.sure else None, robot.body, robot.now() - began, seconds)


def gait_from(session: Session, belief: Belief, seed: int) -> Result:
    """An exact diagnosis leads to the very search that the true body does, so that is run only once."""
    truth = damaged(STARFISH, fault_of(seed))
    bodies = zlib.crc32("".join(map(body_hash, (belief.best, *belief.ensemble, *belief.guard))).encode())
    return session.once(f"damaged-{bodies}-{seed}", searched, belief, truth, seed)


def recovered(session: Session, seed: int) -> tuple[Result, Diagnosed]:
    found = session.once(f"diagnosed-{seed}", diagnosed, seed)
    result = gait_from(session, found.belief, seed) if found.belief else Result(None, 0)
    return replace(result, seconds=result.seconds + found.seconds), found


def compare(session: Session, ours: list[Result], name: str, theirs: list[Result]) -> None:
    show("diagnosis and a new gait", ours)
    show(name, theirs)
    for kind in KINDS:
        if rows := [at for at, seed in enumerate(session.seeds) if fault_of(seed).kind == kind]:
            speeds = (100 * mean_speed([results[at] for at in rows]) for results in (ours, theirs))
            print("    {:10} {:5.1f} beside {:5.1f} cm/s".format(kind, *speeds))
    ahead = sum(mine.speed >= other.speed for mine, other in zip(ours, theirs, strict=True))
    print(f"{mean_speed(ours) / mean_speed(theirs):.0%} of its speed; at least as fast on {ahead} seeds")


def known(session: Session) -> None:
    truths = (certain_of(damaged(STARFISH, fault_of(seed))) for seed in session.seeds)
    theirs = [gait_from(session, truth, seed) for truth, seed in zip(truths, session.seeds, strict=True)]
    ours = [recovered(session, seed)[0] for seed in session.seeds]
    compare(session, ours, "from the true damaged body", theirs)


def adapted(gaits: Map, robot: Body, seed: int) -> Result:
    return judged(adapt(gaits, robot), 0, damaged(STARFISH, fault_of(seed)), seed)


def ite(session: Session) -> None:
    gaits = session.once("map", build_map, STARFISH, session.seeds[0])
    best = 100 * gaits.distances.max() / TRIAL_SECONDS
    print(f"The map holds {len(gaits.gaits)} gaits; the best takes the intact body {best:.1f} cm/s.")
    ours, found = zip(*(recovered(session, seed) for seed in session.seeds), strict=True)
    theirs = [
        session.once(f"ite-{seed}", adapted, gaits, each.robot, seed)
        for seed, each in zip(session.seeds, found, strict=True)
    ]
    compare(session, list(ours), f"after {TRIALS} trials", theirs)
    moving = np.array([each.robot_seconds for each in found])
    print(
        f"The robot moves for {moving.mean():.1f} s (at most {moving.max():.1f}), beside its"
        f" {TRIALS * TRIAL_SECONDS:g} s; {moving.mean() + np.mean([each.seconds for each in ours]):.1f} s"
        " with our computing."
    )


if __name__ == "__main__":
    rows = {row.__name__: row for row in (known, ite)}
    session = Session(__doc__, list(rows))
    for name in session.rows:
        rows[name](session)
