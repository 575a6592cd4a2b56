"""The `selfmodel` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from selfmodel_ros.errors import FAILED, SelfModelError

INTERRUPTED = 130
COMMANDS = {
    "up": "run a launch file's nodes without `ros2 launch`",
    "call": "call a running robot's service, such as start or stop, without `ros2 service`",
    "identify": "find the body of a simulated or recorded robot, action by action",
    "fit": "find the body that explains every row of a recording",
    "diagnose": "find what differs from a known body",
    "gait": "rehearse a gait on a body",
    "recover": "identify, walk, lose a part, diagnose and walk again",
    "study": "repeat Bongard's 2007 study, beside the default method",
    "homeo": "run a homeokinesis example",
    "setup": "configure a physical robot",
    "doctor": "check a physical robot without moving it",
    "record": "play a list of actions and write the trials",
    "emulate": "offer an emulated servo bus and IMU",
    "report": "write a run's HTML report",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="selfmodel", description="A robot works out its own body.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # only the chosen command is imported, which keeps `--help` quick
            module = import_module(f"selfmodel_ros.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        return args.run(args)
    except (SelfModelError, OSError) as error:
        print(f"selfmodel: {error}", file=sys.stderr)
        return getattr(error, "exit_code", FAILED)
    except KeyboardInterrupt:
        return INTERRUPTED
