"""The progress display. Progress goes to standard error, and results to standard output."""

import shlex
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.text import Text

from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import COULD_NOT_TELL, DONE, CouldNotTell
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.runs.folder import MODEL, RunFolder
from selfmodel_ros.runs.model_file import is_trusted
from selfmodel_ros.runs.operator import Operator
from selfmodel_ros.runs.words import progress_text, trial_text


class Terminal(Operator):
    """A line for each action and, on a terminal, a spinner below. Leaving it writes the report."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._spinner = self._console.status("starting")
        self._unanswered = ""  # a trial's line waits for the estimator's answer

    def __enter__(self) -> Self:
        self._spinner.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._flush()
        self._spinner.stop()
        if kind is KeyboardInterrupt:
            command, path = self._folder.settings["command"], shlex.quote(str(self._folder.path))
            self.say(f"Interrupted. To carry on: selfmodel {command} --resume {path}")
        elif kind is None or (isinstance(error, CouldNotTell) and self._folder.has(MODEL)):
            from selfmodel_ros.report.html import write_report

            print(f"The report is {write_report(self._folder.path)}")

    def sum_up(self, belief: Belief) -> int:
        """Say what differs from the parts file, and return the exit code."""
        from selfmodel_ros.report.findings import findings

        if not is_trusted(belief):
            return COULD_NOT_TELL
        self.conclude("\n".join(findings(belief, self._folder.parts)))
        return DONE

    def doing(self, activity: str) -> None:
        self._spinner.update(Text(activity))

    def say(self, text: str) -> None:
        self._flush()
        self._console.print(text)

    def conclude(self, text: str) -> None:
        self._flush()
        self._spinner.stop()  # while it runs, it takes standard output over
        print(text, flush=True)
        self._spinner.start()

    def tried(self, number: int, trial: Trial) -> None:
        self._flush()
        self._unanswered = trial_text(number, trial)

    def believed(self, belief: Belief) -> None:
        if self._unanswered:
            self._unanswered += f"  {progress_text(belief)}"
        self._flush()

    def _flush(self) -> None:
        line, self._unanswered = self._unanswered, ""
        if line:
            self._console.print(line)
