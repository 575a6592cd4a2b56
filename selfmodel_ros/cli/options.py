"""The flags that commands share, and the run folder that they lead to."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selfmodel_ros.body.damage import HELP as DAMAGE_HELP
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import METHODS
from selfmodel_ros.physics.backend import BACKENDS
from selfmodel_ros.runs.folder import RUN, RunFolder, in_full


def at_least(lowest: int) -> Callable[[str], int]:
    """An argparse type."""

    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be {lowest} or more, not {text}")
        return int(text)

    return whole_number


def above_zero(text: str) -> float:
    """An argparse type."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)


_BODY = "a built-in name such as starfish, a URDF, or a run's model.json"
FLAGS: dict[str, dict[str, Any]] = {
    "robot": {"metavar": "M", "help": f"simulate this robot: {_BODY}"},
    "replay": {"metavar": "TRIALS", "type": Path, "help": "let this recording stand in for the robot"},
    "model": {"metavar": "M", "help": f"the known body: {_BODY}"},
    "parts": {"metavar": "NAME_OR_FILE", "help": "the parts' sizes and masses"},
    "method": {
        "choices": METHODS,
        "default": "default",
        "help": "ours, ours with random actions, or the paper's",
    },
    "physics": {"choices": BACKENDS, "default": "statics", "help": "what predicts the self-models' tilt"},
    "actions": {"metavar": "N", "type": at_least(1), "help": "take exactly N actions (default: until sure)"},
    "seed": {"metavar": "S", "type": at_least(0), "default": 0, "help": "the same seed repeats a run"},
    "damage": {"metavar": "PART:KIND[:AMOUNT]", "help": f"harm the simulated robot. {DAMAGE_HELP}"},
    "effort": {"type": above_zero, "default": 1.0, "help": "scales the time of the gait search"},
    "out": {"metavar": "DIR", "type": Path, "help": "a new or empty folder (default: a new one in runs/)"},
    "resume": {"metavar": "DIR", "type": Path, "help": "carry on with the run in this folder"},
}


class _Given(argparse.Action):
    """Stores a value and notes that the user typed it, which a default does not show."""

    def __call__(self, parser: Any, args: argparse.Namespace, value: Any, option: str | None = None) -> None:
        setattr(args, self.dest, value)
        args.given = {*args.given, self.dest}


def add_flags(parser: argparse.ArgumentParser, *names: str, **overrides: Any) -> None:
    """Add shared flags by name. Overrides such as `required=True` or `default=` apply to each of them."""
    parser.set_defaults(given=set())
    for name in names:
        parser.add_argument(f"--{name}", action=_Given, **{**FLAGS[name], **overrides})


def settings_of(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Flags as run.json keeps them."""
    values = {name: getattr(args, name) for name in names}
    return values | {name: in_full(values[name]) for name in {"robot", "replay", "model"} & values.keys()}


def resume_run(args: argparse.Namespace, command: str, *names: str) -> RunFolder:
    """Open `--resume DIR` and restore the named flags from it. A flag that contradicts the run is refused."""
    if args.out is not None:
        raise BadInput("--resume carries on in the run's own folder; leave out --out")
    folder = RunFolder.resume(args.resume, command)
    stored = folder.settings
    for name, value in settings_of(args, *names).items():
        if name in args.given and value != stored.get(name):
            raise BadInput(
                f"{folder.path / RUN}: the run has {name} {stored.get(name)}, not {value}; leave out --{name}"
            )
        setattr(args, name, stored.get(name))
    return folder
