"""The run folder. Every file in it is whole and on disk, whenever the process is killed."""

import fcntl
import json
import os
import platform
import uuid
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np

from selfmodel_ros.body.body_json import parts_from_json, parts_to_json
from selfmodel_ros.body.catalog import read_json
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import built_in_names
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import read_log, trials_to_csv
from selfmodel_ros.errors import BadInput

FORMAT = 1
RUN, TRIALS, MODEL, URDF = "run.json", "trials.csv", "model.json", "model.urdf"


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, and return once the disk has it."""
    draft = path.with_name(f".{path.name}.part")
    with draft.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def to_json(data: Mapping[str, Any]) -> str:
    """A stored file's text. NumPy values become plain ones."""
    return json.dumps({"format": FORMAT, **data}, default=lambda value: np.asarray(value).tolist()) + "\n"


def unused_path(command: str) -> Path:
    """runs/COMMAND-DATE-TIME under the working folder, numbered if that is taken."""
    stem = f"{command}-{datetime.now():%Y%m%d-%H%M%S}"
    paths = (Path("runs", f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    return next(path for path in paths if not path.exists())


def in_full(name_or_path: Path | str | None) -> str | None:
    """A file as run.json names it, so that a run resumes from any folder. A built-in name stays a name."""
    if name_or_path is None:
        return None
    return str(
        name_or_path if name_or_path in built_in_names() else Path(name_or_path).expanduser().resolve()
    )


def require_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise BadInput(
            f"{path} is not a new or empty folder; choose another, or resume the run that it holds"
        )
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BadInput(f"{path}: cannot be made, as {nearest} is not a writable folder; choose another")


class _Fields(dict[str, Any]):
    """A stored file's contents. If it has been edited by hand, the error names the file."""

    def __init__(self, path: Path) -> None:
        super().__init__(read_json(path))
        self._path = path

    def __missing__(self, name: str) -> Any:
        raise BadInput(f"{self._path}: has no field {name!r}; give the file as selfmodel wrote it")


class RunFolder:
    """`RunFolder(path)` reads a run. `create` and `resume` also make this process its only writer."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)

    @classmethod
    def create(
        cls, path: Path | str | None, command: str, parts: PartSet | None = None, **settings: Any
    ) -> Self:
        """Begin a run in a new or empty folder. The settings go into run.json."""
        folder = cls(unused_path(command) if path is None else path)
        require_unused(folder.path)
        try:
            folder.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"{folder.path}: cannot be made ({error.strerror}); choose another folder"
            ) from None
        folder._lock()
        require_unused(folder.path)  # another process may have come and gone meanwhile
        record = {
            "id": uuid.uuid4().hex,
            "command": command,
            "started": datetime.now().astimezone().isoformat(timespec="seconds"),
            "calibration": None,
            **settings,
            "parts": None if parts is None else parts_to_json(parts),
            "versions": _versions(),
        }
        folder.write_json(RUN, record)
        return folder

    @classmethod
    def of(cls, path: Path | str, command: str) -> Self:
        """Read a run that this command began, and so could resume."""
        folder = cls(path)
        if not folder.has(RUN):
            raise BadInput(f"{folder.path}: has no {RUN}, so there is nothing to resume; give a run's folder")
        if (began := folder.settings.get("command")) != command:
            raise BadInput(f"{folder.path / RUN}: `{began}` began this run, so `{command}` cannot resume it")
        return folder

    @classmethod
    def resume(cls, path: Path | str, command: str) -> Self:
        folder = cls.of(path, command)
        folder._lock()
        return folder

    def _lock(self) -> None:
        # The kernel drops the lock with the process, so a killed run leaves nothing to clear away.
        descriptor = os.open(self.path, os.O_RDONLY)
        self.close = weakref.finalize(self, os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"{self.path} is in use by a running process; let that end first") from None

    @property
    def settings(self) -> dict[str, Any]:
        """The contents of run.json."""
        return self.read_json(RUN)

    @property
    def parts(self) -> PartSet:
        return parts_from_json(self.settings["parts"])

    def extend(self, actions: int | None) -> None:
        """Ask a resumed run for more actions than it was begun with. None changes nothing."""
        settings, trials = self.settings, self.trials()
        if actions is None or actions == settings["actions"]:
            return
        if actions < len(trials):
            raise BadInput(
                f"{self.path / TRIALS}: already has {len(trials)} actions; ask for at least as many"
            )
        if settings["command"] not in ("fit", "diagnose") and any(
            trial.phase != Trial.phase for trial in trials
        ):
            raise BadInput(
                f"{self.path / TRIALS}: the robot has changed since it was identified; begin a new run"
            )
        self.write_json(RUN, {**settings, "actions": actions})

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def write(self, name: str, content: str | bytes) -> None:
        write_whole(self.path / name, content)

    def write_json(self, name: str, data: Mapping[str, Any]) -> None:
        self.write(name, to_json(data))

    def read_json(self, name: str) -> dict[str, Any]:
        return _Fields(self.path / name)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def set_aside(self, *names: str) -> None:
        """Move results that are about to be superseded into earlier/1, earlier/2 and so on."""
        if present := [name for name in names if self.has(name)]:
            shelves = (self.path / "earlier" / str(number) for number in count(1))
            shelf = next(shelf for shelf in shelves if not shelf.exists())
            shelf.mkdir(parents=True)
            for name in present:
                (self.path / name).rename(shelf / name)

    def trials(self) -> list[Trial]:
        return read_log(self.path / TRIALS) if self.has(TRIALS) else []

    def add_trials(self, trials: Sequence[Trial]) -> None:
        """Append to the log. The file is replaced, not extended, so a kill cannot leave half a row."""
        if trials:
            self.write(TRIALS, trials_to_csv([*self.trials(), *trials]))


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in ("selfmodel_ros", "numpy", "numba", "pybullet"):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
