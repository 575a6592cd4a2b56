"""`selfmodel diagnose`: find what differs between a robot and its known body."""

import argparse
from contextlib import ExitStack
from typing import Any, cast

from selfmodel_ros.body.body_json import body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import in_order
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.cli.hardware import add_hardware_flags, physical_robot
from selfmodel_ros.cli.options import FLAGS, add_flags, resume_run, settings_of
from selfmodel_ros.errors import COULD_NOT_TELL, DONE, BadInput
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.config import RobotConfig, default_config_path, load_config
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.runs.folder import MODEL, RUN, URDF, RunFolder, in_full, require_unused
from selfmodel_ros.runs.known_model import calibration_beside, calibration_of, known_model, translated
from selfmodel_ros.runs.model_file import belief_to_json

SETTINGS = ("model", "robot", "replay", "damage", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "model", "robot", "replay")
    parser.add_argument("--damage", nargs="+", action="extend", **FLAGS["damage"])
    add_hardware_flags(parser)
    add_flags(parser, "parts", help="a parts file; the actions keep to its joint limits too")
    add_flags(parser, "actions", "seed", "out", "resume")


def run(args: argparse.Namespace) -> int:
    """All input is read and the robot started first, so that a refusal leaves no folder behind."""
    folder = None if args.resume is None else _resume(args)
    config = _config(args)
    if folder is None:
        belief, parts, settings = _plan(args, config)
    elif config and (config.calibration, config.parts) != (folder.settings["calibration"], folder.parts):
        raise BadInput(f"{folder.path / RUN}: the configuration has changed since; begin a new run")

    from selfmodel_ros.cli.terminal import Terminal
    from selfmodel_ros.runs.diagnosis import diagnose_run
    from selfmodel_ros.runs.life import Life

    with ExitStack() as stack:
        robot = stack.enter_context(physical_robot(config, args)) if config else None
        if folder is None:
            folder = RunFolder.create(args.out, "diagnose", parts, **settings)
            folder.write(URDF, to_urdf(belief.best))
            folder.write_json(MODEL, belief_to_json(belief))
        with Terminal(folder) as terminal:
            found = diagnose_run(Life(folder, terminal), robot or _stand_in(folder))
            if robot:
                robot.stop()
    return DONE if found.sure else COULD_NOT_TELL


def _config(args: argparse.Namespace) -> RobotConfig | None:
    """That of the physical robot, which is meant unless something stands in for it."""
    if args.model is None:
        raise BadInput("give the known body with --model M, such as --model starfish or --model my.urdf")
    if args.damage and args.robot is None:
        raise BadInput("--damage harms a simulated robot; give --robot M, or leave it out")
    robots = [args.robot, args.replay, args.config or args.port]
    given = len(robots) - robots.count(None)
    if given > 1 or not (given or default_config_path().exists()):
        raise BadInput(
            "give one of --robot M to simulate a robot, --replay TRIALS.csv for a recording,"
            " and --config FILE for a physical robot that `selfmodel setup` has configured"
        )
    return None if args.robot or args.replay else load_config(args.config)


def _plan(args: argparse.Namespace, config: RobotConfig | None) -> tuple[Belief, PartSet, dict[str, Any]]:
    settings = settings_of(args, *SETTINGS, "actions") | {"method": "default", "physics": "statics"}
    if config:
        if args.parts is not None:
            raise BadInput("the physical robot's configuration names its parts; leave out --parts")
        belief, parts = known_model(args.model, config.parts, config.calibration), config.parts
        settings |= {"guarded": True, "config": in_full(args.config), "calibration": config.calibration}
    else:
        recorded_under = calibration_beside(args.replay) if args.replay else None
        calibration = settings["calibration"] = recorded_under or calibration_of(args.model)
        belief = translated(args.model, calibration)
        parts = belief.best.part_set() if args.parts is None else load_parts(args.parts)
        _require_parts(args.parts, parts, belief)
    if args.robot is not None:
        body = load_body(args.robot)
        _require_parts(args.robot, body, belief)
        in_order(body, args.damage or ())
        settings["simulated_body"] = body_to_json(body)
    elif args.replay and (rows := len(read_trials(args.replay, len(parts)))) < (args.actions or 0):
        raise BadInput(f"{args.replay}: has only {rows} rows; lower --actions or leave it out")
    if args.out:
        require_unused(args.out)

    from selfmodel_ros.modeling.diagnosis.diagnoser import require_known

    require_known(belief)
    return belief, parts, settings


def _require_parts(name: str, parts: PartSet, belief: Belief) -> None:
    if len(parts) != len(belief.best):
        raise BadInput(
            f"{name}: has {len(parts)} parts, but the model has {len(belief.best)}; give the robot's model"
        )


def _resume(args: argparse.Namespace) -> RunFolder:
    if args.damage:
        args.given = {*args.given, "damage"}
    folder = resume_run(args, "diagnose", *SETTINGS)
    if args.parts is not None and load_parts(args.parts) != folder.parts:
        raise BadInput(f"{folder.path}: the run has other parts than {args.parts}; leave out --parts")
    args.config = args.config or folder.settings.get("config")
    folder.extend(args.actions)
    return folder


def _stand_in(folder: RunFolder) -> Performer:
    from selfmodel_ros.cli.opening import open_robot

    robot = open_robot(folder)
    if damage := folder.settings["damage"]:
        from selfmodel_ros.robots.simulated import SimulatedRobot

        simulated = cast(SimulatedRobot, robot)
        for fault in in_order(simulated.body, damage):
            simulated.damage(fault)
        simulated.sleep(1.0)  # it may have lost its footing
    return robot
