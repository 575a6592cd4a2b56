"""`selfmodel diagnose`: find what differs between a robot and its known body."""

import argparse
from typing import cast

from selfmodel_ros.body.body_json import body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import in_order
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.cli.options import FLAGS, add_flags, resume_run, settings_of
from selfmodel_ros.errors import COULD_NOT_TELL, DONE, BadInput
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.runs.folder import MODEL, URDF, RunFolder
from selfmodel_ros.runs.model_file import belief_to_json, load_belief

SETTINGS = ("model", "robot", "replay", "damage", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "model", "robot", "replay")
    parser.add_argument("--damage", nargs="+", action="extend", **FLAGS["damage"])
    add_flags(parser, "parts", help="a parts file; the actions keep to its joint limits too")
    add_flags(parser, "actions", "seed", "out", "resume")


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.cli.terminal import Terminal

    folder = _begin(args) if args.resume is None else _resume(args)
    with Terminal(folder) as terminal:
        from selfmodel_ros.runs.diagnosis import diagnose_run
        from selfmodel_ros.runs.life import Life

        found = diagnose_run(Life(folder, terminal), _open_robot(folder))
    return DONE if found.sure else COULD_NOT_TELL


def _begin(args: argparse.Namespace) -> RunFolder:
    """All input is read first, so that bad input leaves no folder behind."""
    if args.model is None:
        raise BadInput("give the known body with --model M, such as --model starfish or --model my.urdf")
    if (args.robot is None) == (args.replay is None):
        raise BadInput("give either --robot M to simulate a robot, or --replay TRIALS.csv for a recording")
    if args.damage and args.robot is None:
        raise BadInput("--damage harms a simulated robot; give --robot M, or leave it out")
    belief = load_belief(args.model)
    count, settings = len(belief.best), settings_of(args, *SETTINGS, "actions")
    parts = belief.best.part_set() if args.parts is None else load_parts(args.parts)
    sizes = {args.parts: len(parts)}
    if args.robot is not None:
        body = load_body(args.robot)
        in_order(body, args.damage or ())
        settings["simulated_body"], sizes[args.robot] = body_to_json(body), len(body)
    elif (rows := len(read_trials(args.replay, count))) < (args.actions or 0):
        raise BadInput(f"{args.replay}: has only {rows} rows; lower --actions or leave it out")
    for name, size in sizes.items():
        if size != count:
            raise BadInput(f"{name}: has {size} parts, but the model has {count}; give the robot's own model")

    from selfmodel_ros.modeling.diagnosis.diagnoser import require_known

    require_known(belief)
    folder = RunFolder.create(args.out, "diagnose", parts, **settings, method="default", physics="statics")
    folder.write(URDF, to_urdf(belief.best))
    folder.write_json(MODEL, belief_to_json(belief))
    return folder


def _resume(args: argparse.Namespace) -> RunFolder:
    if args.damage:
        args.given = {*args.given, "damage"}
    folder = resume_run(args, "diagnose", *SETTINGS)
    if args.parts is not None and load_parts(args.parts) != folder.parts:
        raise BadInput(f"{folder.path}: the run has other parts than {args.parts}; leave out --parts")
    folder.extend(args.actions)
    return folder


def _open_robot(folder: RunFolder) -> Performer:
    from selfmodel_ros.cli.opening import open_robot

    robot = open_robot(folder)
    if damage := folder.settings["damage"]:
        from selfmodel_ros.robots.simulated import SimulatedRobot

        simulated = cast(SimulatedRobot, robot)
        for fault in in_order(simulated.body, damage):
            simulated.damage(fault)
        simulated.sleep(1.0)  # it may have lost its footing
    return robot
