"""From a command's flags to its run folder, and from the folder to the robot."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np

from selfmodel_ros.body.body_json import body_from_json, body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.cli.options import resume_run, settings_of
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.replay import ReplayRobot
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.runs.folder import RUN, TRIALS, RunFolder

USUAL_PARTS = "starfish"
SETTINGS = ("robot", "replay", "method", "physics", "seed")


def open_run(args: argparse.Namespace, command: str, **settings: Any) -> RunFolder:
    """Begin or resume a run. All input is read first, so that bad input leaves no folder behind."""
    if args.resume is not None:
        return _resume(args, command, *settings)
    if (args.robot is None) == (args.replay is None):
        raise BadInput(
            "give either --robot M or a recording, such as --robot starfish or --replay trials.csv"
        )
    parts = None if args.parts is None else load_parts(args.parts)
    if args.robot is None:
        if source := _run_that_recorded(args.replay):
            parts, settings["calibration"] = parts or source.parts, source.settings["calibration"]
        parts = _parts_of_recording(args.replay, parts, args.actions)
    else:
        body = load_body(args.robot)
        parts = parts or body.part_set()
        if len(parts) != len(body):
            raise BadInput(
                f"{args.parts}: has {len(parts)} parts, but {args.robot} has {len(body)}; give its own"
            )
        settings["simulated_body"] = body_to_json(body)
    return RunFolder.create(args.out, command, parts, **settings_of(args, *SETTINGS, "actions"), **settings)


def open_robot(folder: RunFolder) -> Performer:
    """The run's robot, as it was after the trials that are already in the log."""
    settings = folder.settings
    if settings["replay"] is None:
        from selfmodel_ros.robots.simulated import simulated_robot

        return simulated_robot(body_from_json(settings["simulated_body"]), settings["seed"])
    robot = ReplayRobot(read_trials(settings["replay"], len(folder.parts)))
    for row, logged in enumerate(folder.trials(), 1):
        if not np.allclose(robot.perform(logged.command).tilt or 0, logged.tilt or 0):
            raise BadInput(f"{settings['replay']}: has changed since the run's action {row}; begin a new run")
    return robot


def _run_that_recorded(path: Path) -> RunFolder | None:
    """A run knows its robot's parts, and what its commands meant."""
    run = RunFolder(path.parent if path.name == TRIALS else path)
    return run if run.has(RUN) else None


def _parts_of_recording(path: Path, parts: PartSet | None, actions: int | None) -> PartSet:
    trials = read_trials(path, None if parts is None else len(parts))
    if actions and actions > len(trials):
        raise BadInput(f"{path}: has only {len(trials)} rows, not {actions}; lower --actions or leave it out")
    if parts is not None:
        return parts
    parts, joints = load_parts(USUAL_PARTS), len(trials[0].command)
    if joints != len(parts):
        raise BadInput(
            f"{path}: has {joints} joints, so it is not the starfish; give its sizes with --parts FILE"
        )
    print("Using the starfish's sizes and masses; for another robot, give --parts FILE.", file=sys.stderr)
    return parts


def _resume(args: argparse.Namespace, command: str, *names: str) -> RunFolder:
    folder = resume_run(args, command, *SETTINGS, *names)
    if args.parts is not None and load_parts(args.parts) != folder.parts:
        raise BadInput(f"{folder.path / RUN}: the run has other parts than {args.parts}; leave out --parts")
    if args.actions is not None and args.replay is not None:
        _parts_of_recording(args.replay, folder.parts, args.actions)
    folder.extend(args.actions)
    return folder
