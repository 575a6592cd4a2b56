"""What the gait benchmarks share: robots and floors that no search has seen, and timed, kept searches."""

import argparse
import math
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.samples import as_built
from selfmodel_ros.gait.cycle import CannotWalk, Gait, TooUncertain, heading_of
from selfmodel_ros.gait.jury import LONGEST_STALL
from selfmodel_ros.gait.replay import replay
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.walker import Walker
from selfmodel_ros.physics.world import World
from selfmodel_ros.runs.rehearsal import rehearse

STARFISH = load_body("starfish")
SECONDS = 9.0  # the original search's three strides
FRICTIONS = (0.45, 0.8), (0.8, 1.15)  # one robot on a floor from each range
MASS_ERROR, JOINT_OFFSET = 0.1, math.radians(1)  # standard deviations


@dataclass(frozen=True)
class Result:
    """A search and its judgement. A search that gave no gait has a speed of 0."""

    gait: Gait | None
    seconds: float  # of CPU
    speed: float = 0.0  # along the way that the robot faced when it lay flat; m/s, or rad/s for a turn
    harms: frozenset[str] = frozenset({"no gait"})  # on either floor


def judged(gait: Gait, seconds: float, body: Body, seed: int, abort: bool = True) -> Result:
    """Without `abort`, a robot that leans more than the driver allows walks on; only the harm is noted."""
    rng, speeds, harms = np.random.default_rng([seed, 99]), [], set()
    for frictions in FRICTIONS:
        robot = as_built(body, rng, mass_error=MASS_ERROR, joint_offset=JOINT_OFFSET)
        with World(robot, friction=rng.uniform(*frictions)) as world:
            walk = replay(world, gait, max(round(SECONDS / gait.stride), 1), abort)
        speeds.append(walk.velocity @ heading_of(gait.direction))
        found = {"fall": walk.fell, "collision": walk.touching, "stall": walk.overload > LONGEST_STALL}
        harms.update(name for name, happened in found.items() if happened)
    return Result(gait, seconds, float(np.mean(speeds)), frozenset(harms))


def searched(belief: Belief, truth: Body, seed: int, direction: str = "forward") -> Result:
    """Our search with its default settings, and without the compilation."""
    Walker([truth]).strides(np.zeros((1, 2, len(truth))))
    start = time.process_time()
    try:
        (gait,) = rehearse(belief, [direction], seed)
    except (CannotWalk, TooUncertain):
        return Result(None, time.process_time() - start)
    return judged(gait, time.process_time() - start, truth, seed)


def mean_speed(results: list[Result]) -> float:
    return float(np.mean([result.speed for result in results]))


def show(name: str, results: list[Result], unit: str = "cm/s") -> None:
    speeds = np.array([result.speed for result in results]) * (100 if unit == "cm/s" else 180 / math.pi)
    harms = [harm for result in results for harm in result.harms]
    seconds = [result.seconds for result in results]
    print(
        f"{name:40} n={len(results):2} {speeds.mean():5.1f} {unit} ({speeds.min():.1f} to {speeds.max():.1f})"
        f"  CPU {np.mean(seconds):.1f} s (most {max(seconds):.1f})",
        *(f" {harm}: {harms.count(harm)}" for harm in sorted(set(harms))),
        flush=True,
    )


class Session:
    """A benchmark's arguments, and the results that its rows share."""

    def __init__(self, description: str | None, rows: list[str]) -> None:
        parser = argparse.ArgumentParser(
            description=description, formatter_class=argparse.RawTextHelpFormatter
        )
        parser.add_argument("rows", nargs="+", choices=rows)
        parser.add_argument("--seeds", type=int, default=30)
        parser.add_argument("--first-seed", type=int, default=1000)
        parser.add_argument(
            "--keep", type=Path, help="store each result in this folder, and reuse those in it"
        )
        args = parser.parse_args()
        self.rows, self._folder = args.rows, args.keep
        self.seeds = range(args.first_seed, args.first_seed + args.seeds)
        self._results: dict[str, Any] = {}

    def once(self, name: str, compute: Callable[..., Any], *arguments: Any) -> Any:
        path = self._folder and self._folder / f"{name}.pickle"
        if path and path.exists():
            return pickle.loads(path.read_bytes())
        if name not in self._results:
            self._results[name] = compute(*arguments)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(self._results[name]))
        return self._results[name]
