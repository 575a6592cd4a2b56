"""The statics solver beside PyBullet and MuJoCo: time a pose, and how often they agree.

    python benchmarks/statics.py            # agreement and speed
    python benchmarks/statics.py --speed    # speed only

All three run on one core, from the same bodies and random poses. Times are CPU times through
`Backend.tilts`, so they include packing or loading the body.
"""

import argparse
import time

import numpy as np
from mujoco_poses import Mujoco

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.physics.bullet import EASED, Bullet
from selfmodel_ros.physics.statics import Statics

SOLVER_POSES = 200_000
ROUNDS = 5


def poses(rng, count, joints, degrees):
    return np.radians(rng.uniform(-degrees, degrees, (count, joints)))


def seconds_a_pose(backend, body, actions):
    start = time.process_time()
    backend.tilts([body], actions)
    return (time.process_time() - start) / len(actions)


def speed(rng):
    """The back ends take turns, so that a busy moment slows them all."""
    body, backends = load_body("starfish"), {"statics": Statics(), "PyBullet": Bullet(), "MuJoCo": Mujoco()}
    times = {name: [] for name in backends}
    for _ in range(ROUNDS + 1):  # the first round compiles and warms up
        for name, backend in backends.items():
            actions = poses(rng, SOLVER_POSES if name == "statics" else 30, len(body), 45)
            times[name].append(seconds_a_pose(backend, body, actions))
    print(f"| Back end | µs a starfish pose, median of {ROUNDS} | Times the solver's |\n|---|---|---|")
    for name, taken in times.items():
        ratio = np.median(np.divide(taken, times["statics"])[1:])
        print(f"| {name} | {1e6 * np.median(taken[1:]):,.2f} | {ratio:,.0f} |")


def degrees_apart(tilts, others):
    """The angle between the two upward directions."""
    chords = np.linalg.norm(up_from_tilt(tilts) - up_from_tilt(others), axis=-1)
    return np.degrees(2 * np.arcsin(chords / 2))


def agreement(rng, count):
    starfish = [load_body("starfish")]
    cases = [
        ("starfish, ±45°", starfish, 45, count, EASED),
        ("starfish, ±45°, abrupt stop", starfish, 45, count // 3, np.linspace(0, 1, len(EASED) + 1)[1:]),
        ("starfish, ±70°", starfish, 70, count // 6, EASED),
        *(
            (f"{name}, ±45°", [load_body(name)], 45, count // 20, EASED)
            for name in ("quadruped", "hexapod", "snake")
        ),
        ("20 random trees, ±20°", [random_tree(rng) for _ in range(20)], 20, count // 300, EASED),
    ]
    print("Share of poses within 1°, and the median gap:\n")
    print("| Body, range | Poses | Solver, PyBullet | Solver, MuJoCo | PyBullet, MuJoCo |")
    print("|---|---|---|---|---|")
    for name, bodies, degrees, each, ramp in cases:
        actions = poses(rng, each, len(bodies[0]), degrees)
        solver, bullet, mujoco = (
            one.tilts(bodies, actions) for one in (Statics(), Bullet(ramp), Mujoco(ramp))
        )
        gaps = [degrees_apart(*pair) for pair in ((solver, bullet), (solver, mujoco), (bullet, mujoco))]
        cells = " | ".join(f"{np.mean(gap <= 1):.1%}, {np.median(gap):.3f}°" for gap in gaps)
        print(f"| {name} | {gaps[0].size:,} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--speed", action="store_true", help="leave out the agreement")
    parser.add_argument("--poses", type=int, default=3000, help="of the starfish; other cases take fewer")
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    if not args.speed:
        agreement(np.random.default_rng(args.seed), args.poses)
        print()
    speed(np.random.default_rng(args.seed))


if __name__ == "__main__":
    main()
