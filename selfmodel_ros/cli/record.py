"""`selfmodel record`: play a list of actions, and write the trials."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from selfmodel_ros.body.body_json import body_from_json, body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.trials_file import read_actions
from selfmodel_ros.cli.hardware import add_hardware_flags, physical_robot
from selfmodel_ros.cli.options import add_flags, resume_run, settings_of
from selfmodel_ros.errors import DONE, BadInput
from selfmodel_ros.modeling.paper.variants import one_or_two_down
from selfmodel_ros.robots.config import RobotConfig, load_config
from selfmodel_ros.robots.trajectory import checked
from selfmodel_ros.runs.folder import RUN, TRIALS, RunFolder, in_full, require_unused
from selfmodel_ros.runs.known_model import known_model

SETTINGS = ("robot", "model", "seed", "actions")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "list",
        nargs="?",
        metavar="ACTIONS.csv",
        type=Path,
        help="rows of command_1, command_2, ... in degrees (default: every one or two parts down; 36 for 8)",
    )
    add_hardware_flags(parser)
    add_flags(parser, "robot")
    add_flags(parser, "model", help="judge each action's safety by this body (default: find the body out)")
    add_flags(parser, "actions", help="play only the first N")
    add_flags(parser, "seed", "out", "resume")


def run(args: argparse.Namespace) -> int:
    folder = None if args.resume is None else _resume(args)
    if args.robot and (args.config or args.port):
        raise BadInput("--robot simulates a robot; leave out either that, or --config and --port")
    config = None if args.robot else load_config(args.config)
    if folder is None:
        parts, settings = _plan(args, config)
    else:
        parts, settings = folder.parts, folder.settings
        if config and (config.calibration != settings["calibration"] or config.parts != parts):
            raise BadInput(f"{folder.path / RUN}: the configuration has changed since; begin a new run")
    known = known_model(args.model, parts, settings["calibration"]) if args.model else None

    from selfmodel_ros.cli.terminal import Terminal
    from selfmodel_ros.runs.life import Life
    from selfmodel_ros.runs.recording import record

    with ExitStack() as stack:
        robot = stack.enter_context(physical_robot(config, args) if config else _simulated(settings))
        # Only now, so that a robot that does not start leaves no folder behind.
        folder = folder or RunFolder.create(args.out, "record", parts, **settings)
        with Terminal(folder) as terminal:
            record(Life(folder, terminal), robot, np.array(settings["list"]), known)
            robot.stop()
            terminal.conclude(f"The trials are in {folder.path / TRIALS}")
    return DONE


def _plan(args: argparse.Namespace, config: RobotConfig | None) -> tuple[PartSet, dict[str, Any]]:
    body = load_body(args.robot) if config is None else None
    parts = config.parts if config else body.part_set()  # type: ignore[union-attr]
    actions = one_or_two_down(parts) if args.list is None else read_actions(args.list, len(parts))
    if (args.actions or 0) > len(actions):
        raise BadInput(f"the list has only {len(actions)} actions; lower --actions or leave it out")
    try:
        checked(np.arange(len(actions)), actions, parts.limits)
    except BadInput as error:
        raise BadInput(f"{args.list}: {str(error).replace('point', 'action', 1)}") from None
    if args.out:
        require_unused(args.out)
    return parts, settings_of(args, *SETTINGS) | {
        "method": "default",
        "physics": "statics",
        "guarded": config is not None,
        "config": in_full(args.config),
        "calibration": config and config.calibration,
        "simulated_body": body and body_to_json(body),
        "list": actions[: args.actions].tolist(),
    }


def _resume(args: argparse.Namespace) -> RunFolder:
    if args.list:
        raise BadInput(f"--resume carries on with the run's own list; leave out {args.list}")
    folder = resume_run(args, "record", *SETTINGS)
    args.config = args.config or folder.settings["config"]
    return folder


def _simulated(settings: dict[str, Any]) -> Any:
    from selfmodel_ros.robots.simulated import simulated_robot

    return simulated_robot(body_from_json(settings["simulated_body"]), settings["seed"])
