"""What every example hands back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.studies.plots import save_figure


@dataclass(frozen=True)
class Finding:
    numbers: dict[str, Any]
    text: str  # Markdown
    figures: dict[str, Figure]  # by file name

    def write(self, folder: RunFolder, name: str) -> None:
        folder.write_json(f"{name}.json", self.numbers)
        folder.write(f"{name}.md", self.text)
        for figure_name, figure in self.figures.items():
            save_figure(figure, folder, figure_name)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines) + "\n"
