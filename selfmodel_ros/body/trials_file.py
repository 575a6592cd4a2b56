"""Trials and lists of actions in files. A file holds degrees, unless a column's name says `rad`."""

import csv
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from selfmodel_ros.body.parts import MAX_PARTS, Array
from selfmodel_ros.body.table import Row, Table, read_table
from selfmodel_ros.body.trial import OK, Trial
from selfmodel_ros.errors import BadInput

BAG_SUFFIXES = (".db3", ".mcap")
_COLUMN = re.compile(r"(command|measured)_\d+|roll|pitch|phase|status")
_USABLE = re.compile(r"(|ok|okay|done|good|valid|success|completed?)\.?", re.IGNORECASE)
_LEFT_OUT = re.compile(r"abort|abandon|reject|fail|skip|bad|invalid|tilt|tipped", re.IGNORECASE)


def read_trials(path: str | Path, joints: int | None = None) -> list[Trial]:
    """A user's recording: a CSV file, a run's folder or a ROS 2 bag. `joints` is the number expected."""
    path = Path(path)
    if (path / "trials.csv").is_file():
        path /= "trials.csv"
    if path.is_dir() or path.suffix in BAG_SUFFIXES or path.name == "metadata.yaml":
        from selfmodel_ros.body.bag_file import read_bag

        return read_bag(path, joints)
    table = read_table(path, _COLUMN)
    trials = _trials(table, joints)
    if not table.rows:
        raise BadInput(f"{path}: has no rows below its header; record some actions first")
    _check_units(table, trials)
    return trials


def read_log(path: str | Path) -> list[Trial]:
    """A run's own trials.csv, which may have no rows yet."""
    return _trials(read_table(Path(path), _COLUMN), None)


def read_actions(path: str | Path, joints: int | None = None) -> Array:
    """(rows, joints) radians from the `command_*` columns of a CSV file."""
    table = read_table(Path(path), _COLUMN)
    names = _numbered("command", _count_joints(table, joints))
    if not table.rows:
        raise BadInput(f"{path}: has no rows below its header; add one for each action")
    actions = np.array([[table.angle(row, name) for name in names] for row in table.rows])
    _refuse_radians(table, names, actions)
    return actions


def columns(joints: int) -> list[str]:
    return [*_numbered("command", joints), *_numbered("measured", joints), "roll", "pitch", "phase", "status"]


def trials_to_csv(trials: Sequence[Trial]) -> str:
    """Always the same columns, whatever the rows hold. What was not read is left empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if trials:
        writer.writerow(columns(len(trials[0].command)))
    for trial in trials:
        unread = (math.nan,) * len(trial.command)
        angles = (*trial.command, *(trial.measured or unread), *(trial.tilt or (math.nan, math.nan)))
        writer.writerow([*map(_degrees, angles), *map(_as_text, (trial.phase, trial.status))])
    return text.getvalue()


def _as_text(words: str) -> str:
    """On one line, and with the mark that keeps a spreadsheet from running it as a formula."""
    return re.sub(r"^(?=[-=+@])", "'", " ".join(words.split()))


def _degrees(angle: float) -> str:
    """The shortest text that reads back as the same radians, or else within their last bit."""
    if not math.isfinite(angle):
        return ""
    degrees = math.degrees(angle)
    near = (
        float(f"{degrees:.12g}"),
        degrees,
        *(math.nextafter(degrees, end) for end in (-math.inf, math.inf)),
    )
    return repr(next((value for value in near if math.radians(value) == angle), degrees)).removesuffix(".0")


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{number}" for number in range(1, count + 1)]


def _count_joints(table: Table, expected: int | None) -> int:
    numbers = [int(name.removeprefix("command_")) for name in table.places if name.startswith("command_")]
    if 0 in numbers:
        raise BadInput(f"{table.where}: has command_0; number the joints from 1")
    count = max(numbers, default=1)
    if count > MAX_PARTS:
        raise BadInput(f"{table.where}: has command_{count}; give at most {MAX_PARTS} joints")
    table.require(_numbered("command", count))
    if expected is not None and count < expected:
        raise BadInput(
            f"{table.where}: has {count} joints, but the robot has {expected} parts; "
            f"add the column command_{count + 1}, or give this robot's --parts"
        )
    if expected is not None and count > expected:
        raise BadInput(
            f"{table.where}: has {count} joints, but the robot has {expected} parts; give its --parts"
        )
    return count


def _trials(table: Table, joints: int | None) -> list[Trial]:
    count = _count_joints(table, joints)
    table.require(["roll", "pitch"])
    commands, readings = _numbered("command", count), _numbered("measured", count)
    trials = []
    for row in table.rows:
        status = _status(table, row)
        measured = tuple(table.angle(row, name, optional=True) for name in readings)
        trials.append(
            Trial(
                command=tuple(table.angle(row, name) for name in commands),
                tilt=(table.angle(row, "roll"), table.angle(row, "pitch")) if status == OK else None,
                measured=None if all(map(math.isnan, measured)) else measured,
                phase=table.text(row, "phase").removeprefix("'").lower() or Trial.phase,
                status=status,
            )
        )
    return trials


def _status(table: Table, row: Row) -> str:
    """Any word may say why a row has no tilt, but a reading is not dropped for a word that may mean well."""
    status = table.text(row, "status").removeprefix("'")
    if _USABLE.fullmatch(status):
        return OK
    if _LEFT_OUT.match(status) or math.isnan(table.angle(row, "roll", optional=True)):
        return status
    raise BadInput(
        f"{table.path}, line {row[0]}, column status: {status!r:.40} is not known; "
        "write ok to use the row's tilt, or aborted to leave it out"
    )


def _check_units(table: Table, trials: list[Trial]) -> None:
    count = len(trials[0].command)
    _refuse_radians(table, _numbered("command", count), np.array([trial.command for trial in trials]))
    moved = [trial for trial in trials if trial.ok and max(map(abs, trial.command)) > math.radians(10)]
    if readings := [trial.measured for trial in moved if trial.measured]:
        _refuse_radians(table, _numbered("measured", count), np.nan_to_num(readings))
    done = [trial for trial in trials if trial.ok]
    tilts, commands = np.array([trial.tilt for trial in done]), np.array([trial.command for trial in done])
    # A dead sensor's readings are small too, but owe nothing to the commands; the estimator names that.
    if done and np.abs(tilts).max() < math.radians(1) and _follows(tilts, commands):
        _refuse_radians(table, ["roll", "pitch"], tilts)


def _follows(tilts: Array, commands: Array) -> bool:
    """Whether a linear fit to the commands explains far more of the tilts than it would of noise (F > 5)."""
    tilts, commands = tilts - tilts.mean(axis=0), commands - commands.mean(axis=0)
    weights, _, rank, _ = np.linalg.lstsq(commands, tilts, rcond=1e-6)
    explained, spare = np.square(commands @ weights).sum(), len(tilts) - 1 - rank
    return bool(
        spare >= 4 and explained * spare > 5 * rank * np.square(tilts - commands @ weights).sum() + 1e-20
    )


def _refuse_radians(table: Table, names: list[str], angles: Array) -> None:
    largest = math.degrees(np.abs(angles).max())
    if 0 < largest <= 3.15 and not any(name in table.units for name in names):
        raise BadInput(
            f"{table.path}: {names[0]} to {names[-1]} are all within ±{largest:.2g}, which looks like "
            f"radians; write degrees, or put the unit in each name, as in {names[0]}_rad or {names[0]}_deg"
        )
