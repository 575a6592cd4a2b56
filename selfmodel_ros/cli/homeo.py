"""`selfmodel homeo EXAMPLE`: the experiments of Der, Steinmetz and Pasemann, and a robot that plays."""

import argparse
from importlib import import_module
from typing import TYPE_CHECKING

from selfmodel_ros.cli.options import above_zero, add_flags, at_least, settings_of
from selfmodel_ros.errors import DONE, BadInput
from selfmodel_ros.homeokinesis.rules import DEFAULT_RULE, RULES, check_duration
from selfmodel_ros.runs.folder import RunFolder

if TYPE_CHECKING:
    from selfmodel_ros.studies.homeo.finding import Finding

# Each is a module of studies.homeo, with its usual number of seeds.
EXAMPLES = {
    "particle": ("a noisy particle learns to stabilise itself", 100),
    "vehicle": ("a Braitenberg vehicle learns to follow a light", 100),
    "complexity": ("how the predictor's complexity changes the behaviour", 25),
    "experts": ("competing units evolve to balance a pendulum, beside three controls", 1),
}
ROBOT = "a simulated robot learns to move with no goal, beside coloured noise"
MOST_SEEDS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    examples = parser.add_subparsers(title="examples", dest="example", metavar="EXAMPLE", required=True)
    for name, (summary, seeds) in EXAMPLES.items():
        example = examples.add_parser(name, help=summary, description=summary)
        example.add_argument(
            "--seeds",
            metavar="N",
            type=at_least(1),
            default=seeds,
            help=f"how many to run (default: {seeds})",
        )
        add_flags(example, "seed", help="the first seed; the others count up from it")
        add_flags(example, "out")
    robot = examples.add_parser("robot", help=ROBOT, description=ROBOT)
    add_flags(robot, "robot", default="starfish")
    robot.add_argument(
        "--rule", type=str.lower, choices=RULES, default=DEFAULT_RULE, help=f"(default: {DEFAULT_RULE})"
    )
    robot.add_argument("--seconds", type=above_zero, default=300.0, help="of simulated time (default: 300)")
    add_flags(robot, "damage", help="harm the robot half-way through, such as 5:lost")
    add_flags(robot, "seed", "out")


def run(args: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.markdown import Markdown

    with Console(stderr=True).status(f"running the {args.example} example"):
        folder, finding = _play(args) if args.example == "robot" else _study(args)
        finding.write(folder, args.example)
    Console().print(Markdown(finding.text))
    print(f"The figures and the numbers are in {folder.path}")
    return DONE


def _study(args: argparse.Namespace) -> tuple[RunFolder, "Finding"]:
    if args.seeds > MOST_SEEDS:
        raise BadInput(f"--seeds takes at most {MOST_SEEDS}, not {args.seeds}")
    folder = RunFolder.create(args.out, "homeo", **settings_of(args, "example", "seed", "seeds"))
    example = import_module(f"selfmodel_ros.studies.homeo.{args.example}")
    return folder, example.study(range(args.seed, args.seed + args.seeds))


def _play(args: argparse.Namespace) -> tuple[RunFolder, "Finding"]:
    from selfmodel_ros.body.catalog import load_body
    from selfmodel_ros.body.damage import parse_damage

    check_duration(args.seconds, physical=False)
    body = load_body(args.robot)
    damage = None if args.damage is None else parse_damage(body, args.damage)
    settings = settings_of(args, "example", "robot", "rule", "seconds", "damage", "seed")
    folder = RunFolder.create(args.out, "homeo", body.part_set(), **settings)

    from selfmodel_ros.studies.homeo.outing import outing_at_play, outing_of_noise
    from selfmodel_ros.studies.homeo.robot import compare

    outing = outing_at_play(body, args.rule, args.seconds, args.seed, damage)
    outing.play.keep(folder, args.rule)
    return folder, compare(outing, outing_of_noise(body, outing.play, args.seconds, args.seed, damage))
