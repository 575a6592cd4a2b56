"""`selfmodel study`: the paper's comparison, on a simulated robot or a recording."""

import argparse
import re

from selfmodel_ros.body.body_json import body_from_json, body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.cli.options import add_flags, at_least, resume_run, settings_of
from selfmodel_ros.errors import DONE, BadInput
from selfmodel_ros.modeling.paper.variants import CYCLES
from selfmodel_ros.runs.folder import RUN, RunFolder
from selfmodel_ros.studies.paper.plan import ORDER, TRIALS, Plan

_SHARED = ("replay", "actions", "seed", "physics")
_OWN = ("methods", "trials", "ideal")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(
        parser,
        "robot",
        help="simulate this robot: a built-in name, a URDF or a model.json (default: starfish)",
    )
    add_flags(parser, "replay")
    parser.add_argument("--truth", metavar="M", help="the body of the recorded robot, to score the models by")
    add_flags(
        parser, "parts", help="the sizes and masses that the methods are told (default: the true body's)"
    )
    parser.add_argument(
        "--methods",
        "--method",
        metavar="NAME",
        nargs="+",
        action="extend",
        help=f"some of {', '.join(ORDER)} (default: all)",
    )
    parser.add_argument("--trials", metavar="N", type=at_least(1), help=f"of each method (default: {TRIALS})")
    add_flags(parser, "actions", default=CYCLES, help=f"the cycles of a trial (default: {CYCLES})")
    add_flags(parser, "seed", help="of the first trial; the others count up from it")
    add_flags(parser, "physics")
    parser.add_argument(
        "--ideal", action="store_true", default=None, help="simulate no mass errors, joint offsets or noise"
    )
    add_flags(parser, "out", "resume")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", metavar="N", type=at_least(1), help="processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run the trials on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    if args.methods:
        names = dict.fromkeys(re.split(r"[,\s]+", " ".join(args.methods).strip(", ")))
        args.methods = sorted(names, key=lambda name: ORDER.index(name) if name in ORDER else -1)
    folder, plan = _resume(args) if args.resume else (None, _begin(args))

    from rich.console import Console
    from rich.markdown import Markdown
    from rich.progress import MofNCompleteColumn, Progress

    from selfmodel_ros.studies.paper.study import run_trials, write_findings
    from selfmodel_ros.studies.workers import open_runner

    with open_runner(args.workers, args.scheduler) as runner:
        folder = folder or RunFolder.create(
            args.out,
            "study",
            plan.parts,
            **settings_of(args, *_SHARED),
            **{name: getattr(plan, name) for name in _OWN},
            truth=body_to_json(plan.truth),
            recording=plan.recording_hash,
        )
        print(f"If stopped, carry on with: selfmodel study --resume {folder.path}", flush=True)
        with Progress(
            *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
        ) as bar:
            task = bar.add_task("Trials", total=len(plan.methods) * plan.trials)
            results = run_trials(plan, folder, runner, lambda done: bar.update(task, completed=done))
    Console().print(Markdown(write_findings(results, folder)))
    print(f"The figures, study.csv and these tables are in {folder.path}")
    return DONE


def _begin(args: argparse.Namespace) -> Plan:
    if args.replay and (args.robot or args.ideal):
        raise BadInput("--replay stands in for the simulated robot; leave out --robot and --ideal")
    if bool(args.replay) != bool(args.truth):
        raise BadInput("--replay and --truth go together: a recording, and the body to score its models by")
    truth = load_body(args.truth or args.robot or "starfish")
    return _plan(args, truth, load_parts(args.parts) if args.parts else truth.part_set())


def _resume(args: argparse.Namespace) -> tuple[RunFolder, Plan]:
    args.given = {*args.given, *(name for name in _OWN if getattr(args, name) is not None)}
    folder = resume_run(args, "study", *_SHARED, *_OWN)
    settings, where = folder.settings, folder.path / RUN
    plan = _plan(args, body_from_json(settings.get("truth"), str(where)), folder.parts)
    for flag, load, stored in (
        ("robot", load_body, plan.truth),
        ("truth", load_body, plan.truth),
        ("parts", load_parts, plan.parts),
    ):
        if (given := getattr(args, flag)) and load(given) != stored:
            raise BadInput(f"{where}: the study was not made with {given}; leave out --{flag}")
    if plan.recording_hash != settings.get("recording"):
        raise BadInput(
            f"{args.replay} has changed since {where} was written; restore it, or begin a new study"
        )
    return folder, plan


def _plan(args: argparse.Namespace, truth: Body, parts: PartSet) -> Plan:
    return Plan(
        truth,
        parts,
        methods=tuple(args.methods or ORDER),
        trials=args.trials or TRIALS,
        actions=args.actions,
        seed=args.seed,
        physics=args.physics,
        recording=tuple(read_trials(args.replay, len(truth))) if args.replay else None,
        ideal=bool(args.ideal),
    )
