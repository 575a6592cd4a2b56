"""`selfmodel gait`: rehearse gaits on a known body, or replay stored ones on it."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from selfmodel_ros.cli.options import add_flags, settings_of
from selfmodel_ros.errors import DONE, BadInput
from selfmodel_ros.gait.cycle import DIRECTIONS
from selfmodel_ros.modeling.belief import Belief

GROUPS = {"sideways": ("left", "right"), "turning": ("turn_left", "turn_right"), "all": tuple(DIRECTIONS)}
GROUPS["turn"] = GROUPS["turning"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "model", required=True)
    parser.add_argument(
        "--direction",
        nargs="+",
        action="extend",
        type=lambda word: word.lower().replace("-", "_"),
        choices=[*DIRECTIONS, *GROUPS],
        metavar="D",
        help=f"one or more of {', '.join([*DIRECTIONS, *GROUPS])} (default: forward)",
    )
    add_flags(parser, "effort", "seed", "out")
    parser.add_argument(
        "--check", metavar="GAIT", type=Path, help="search for nothing, but try this gait.json on the model"
    )


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.runs.model_file import load_belief

    belief = load_belief(args.model)
    if args.check is None:
        _rehearse(args, belief)
    elif args.direction or args.given & {"effort", "out"}:
        raise BadInput("--check only replays a file; leave out --direction, --effort and --out")
    else:
        _check(args.check, belief, args.seed)
    return DONE


def _rehearse(args: argparse.Namespace, belief: Belief) -> None:
    from selfmodel_ros.body.urdf_out import to_urdf
    from selfmodel_ros.runs.folder import MODEL, URDF, RunFolder, require_unused
    from selfmodel_ros.runs.gait_file import GAIT, gaits_to_json
    from selfmodel_ros.runs.model_file import belief_to_json

    if args.out is not None:
        require_unused(args.out)  # the folder is made after the search, so that a refusal leaves none
    named = (direction for word in args.direction or ["forward"] for direction in GROUPS.get(word, [word]))
    directions, calibration = list(dict.fromkeys(named)), _calibration_of(args.model)

    from rich.console import Console

    from selfmodel_ros.runs.rehearsal import rehearse

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    with console.status("rehearsing"):
        gaits = rehearse(belief, directions, args.seed, args.effort, say=console.print)
    settings = settings_of(args, "model", "seed", "effort")
    folder = RunFolder.create(
        args.out, "gait", belief.best.part_set(), **settings, directions=directions, calibration=calibration
    )
    folder.write(URDF, to_urdf(belief.best))
    folder.write_json(MODEL, belief_to_json(belief))
    folder.write_json(GAIT, {**gaits_to_json(gaits), "calibration": calibration})
    print(*(f"{gait}, {gait.stride:.2f} s a stride" for gait in gaits), sep="\n")
    print(f"The gait is {folder.path / GAIT}")

    from selfmodel_ros.report.html import write_report

    print(f"The report is {write_report(folder.path)}")


def _calibration_of(model: str) -> Any:
    """The directions and zeros under which a run's model was found, which give its commands meaning."""
    from selfmodel_ros.runs.folder import RUN, RunFolder
    from selfmodel_ros.runs.model_file import model_path

    path = model_path(model)
    return (
        RunFolder(path.parent).settings.get("calibration") if path and path.with_name(RUN).exists() else None
    )


def _check(path: Path, belief: Belief, seed: int) -> None:
    from selfmodel_ros.runs.gait_file import load_gaits

    gaits = load_gaits(path, belief.best)

    from selfmodel_ros.gait.search import retry

    for gait in gaits:
        velocity = retry(gait, belief.best, belief.guard or belief.ensemble, seed)
        if velocity is None:
            raise BadInput(
                f"{path}: the {gait.direction} gait falls, collides, or asks too much speed or torque of a"
                " servo; rehearse it anew"
            )
        print(f"{replace(gait, velocity=velocity)}, without a fall, a collision or an overload")
