"""Wall-clock times through each interface, on small and large random bodies. Run it on an idle machine.

python benchmarks/speed.py [python] [fit] [commands] [graph] [start]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from selfmodel_ros import SelfModeler
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.samples import as_built, random_tree
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import trials_to_csv
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.robots.simulated import TILT_NOISE, simulated_robot

SEED = 2000
SIZES, ROWS, ACTIONS = (4, 8, 16), (16, 160, 1600), 20


def body_of(size: int) -> Body:
    return random_tree(np.random.default_rng([SEED, size]), size)


def body_file(size: int) -> str:
    path = Path(f"tree{size}.urdf")
    path.write_text(to_urdf(body_of(size)))
    return str(path)


def timed(*arguments: object, **environment: str) -> str:
    """A command's seconds, its largest process (no less than this one), and its exit code."""
    command, start = [sys.executable, "-m", "selfmodel_ros", *map(str, arguments)], time.perf_counter()
    environment = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", **environment}
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 1024:.0f} MB, exit {child.returncode}"


def python() -> None:
    for size in SIZES:
        modeler, thinking, moving = SelfModeler(body_of(size).part_set(), SEED), [], []
        with simulated_robot(body_of(size), SEED) as robot:
            while len(thinking) < ACTIONS and not (len(thinking) > 1 and modeler.sure):
                start, before = time.perf_counter(), robot.now()
                action = modeler.ask()
                choosing, trial = time.perf_counter() - start, robot.perform(action)
                start = time.perf_counter()
                modeler.tell(action, trial.tilt) if trial.ok else modeler.reject(action)
                confidence = modeler.confidence
                thinking.append(choosing + time.perf_counter() - start)
                moving.append(robot.now() - before)
        print(
            f"SelfModeler, {size} parts: thinks {np.median(thinking):.2f} s, at most {max(thinking[1:]):.2f};"
            f" an action takes {np.median(moving):.1f} s; {confidence:.2f} after {len(thinking)} actions;"
            f" {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
        )


def fit() -> None:
    rng = np.random.default_rng(SEED)
    for size in SIZES:
        body = body_of(size)
        trunk, *parts = ({"size": box.size, "mass": box.mass} for box in body.boxes)
        Path("parts.yaml").write_text(json.dumps({"trunk": trunk, "parts": parts}))
        for rows in ROWS:
            actions = np.radians(rng.uniform(-45, 45, (rows, size)))
            tilts = Statics().tilts([as_built(body, rng)], actions)[0] + rng.normal(0, TILT_NOISE, (rows, 2))
            Path("rows.csv").write_text(
                trials_to_csv(list(map(Trial, map(tuple, actions), map(tuple, tilts))))
            )
            out = Path(f"fit-{size}-{rows}")
            cost = timed("fit", "rows.csv", "--parts", "parts.yaml", "--out", out)
            found = json.loads((out / "model.json").read_text())["parents"]
            right = sum(np.equal(found, body.parents))
            print(f"fit, {size} parts, {rows} rows: {cost}; {right} parents right")
        print(f"report, {size} parts, {rows} rows: {timed('report', out)}")


def commands() -> None:
    for size in SIZES:
        body = body_file(size)
        for arguments in (
            ("identify", "--robot", body, "--actions", ACTIONS),
            ("diagnose", "--model", body, "--robot", body, "--damage", "1:reversed"),
            ("gait", "--model", body),
            ("record", "--robot", body, "--model", body),
        ):
            print(f"{arguments[0]}, {size} parts: {timed(*arguments, '--seed', SEED)}")
    print(f"recover: {timed('recover', '--seed', SEED)}")


def graph() -> None:
    for size in SIZES:
        arguments = (
            f"robot:={body_file(size)}",
            f"actions:={ACTIONS}",
            f"seed:={SEED}",
            f"out:=graph-{size}",
        )
        cost = timed("up", "sim", "mode:=identify", "exit_when_done:=true", *arguments)
        history = json.loads(Path(f"graph-{size}/history.json").read_text())["history"]
        answers = [entry["seconds"] for entry in history[1:]]
        print(
            f"up sim, {size} parts: {cost}; a model in {np.median(answers):.2f} s, at most {max(answers):.2f}"
        )


def start() -> None:
    print(f"--help: {timed('--help')}")
    for state in ("cold", "warm"):
        began, cache = time.time(), str(Path("cache").absolute())
        cost = timed("up", "sim", "exit_when_done:=true", f"out:={state}", NUMBA_CACHE_DIR=cache)
        written = Path(state, "model.urdf").stat().st_mtime - began
        print(f"the demo, {state} cache: URDF after {written:.0f} s; whole story {cost}")


def main() -> None:
    parts = {part.__name__: part for part in (python, fit, commands, graph, start)}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()
