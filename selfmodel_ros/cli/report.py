"""`selfmodel report`: write a run's report again, and on request a picture of the run."""

import argparse
from pathlib import Path

from selfmodel_ros.errors import DONE, BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a run's folder")
    parser.add_argument(
        "--picture", metavar="NEW.png", type=Path, help="also draw how the best guess changed"
    )


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.report.html import write_report

    if args.picture and (args.picture.exists() or args.picture.suffix.lower() != ".png"):
        raise BadInput(f"{args.picture}: give the name of a new .png file")
    print(f"The report is {write_report(args.folder.expanduser())}")
    if args.picture:
        from selfmodel_ros.report.picture import storyboard
        from selfmodel_ros.runs.folder import MODEL, RunFolder
        from selfmodel_ros.runs.model_file import belief_from_json

        model = RunFolder(args.folder.expanduser()).read_json(MODEL)
        storyboard(belief_from_json(model).best, model.get("history") or [model]).save(args.picture)
        print(f"The picture is {args.picture}")
    return DONE
