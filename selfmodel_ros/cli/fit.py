"""`selfmodel fit`: the body that explains every row of a recording."""

import argparse
from pathlib import Path

from selfmodel_ros.cli.options import add_flags
from selfmodel_ros.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="TRIALS", type=Path, nargs="?", help="a CSV file or a ROS 2 bag")
    add_flags(parser, "parts", "method", "physics", "seed", "out", "resume")
    add_flags(parser, "actions", help="fit only the first N rows")


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.body.trials_file import read_trials
    from selfmodel_ros.cli.opening import open_run
    from selfmodel_ros.cli.terminal import Terminal

    args.robot, args.replay = None, args.recording
    if args.recording is not None:
        args.given = {*args.given, "replay"}
    elif args.resume is None:
        raise BadInput("give the recording to fit, as in: selfmodel fit trials.csv")
    folder = open_run(args, "fit")
    with Terminal(folder) as terminal:
        from selfmodel_ros.runs.life import Life

        return terminal.sum_up(
            Life(folder, terminal).fit(read_trials(args.replay)[: folder.settings["actions"]])
        )
