"""A table of angles as people save it: with any separator, decimal mark, title and letter case."""

import csv
import io
import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from selfmodel_ros.body.text_file import read_text, suggestion
from selfmodel_ros.errors import BadInput

MAX_MEGABYTES = 50
MAX_ROWS = 20_000
MAX_ANGLE = 2 * math.pi
_TITLE_ROWS = 50
_LONGEST_HEADER = 10_000  # characters
_SEPARATORS = (",", ";", "\t", "|", " ")
_NOT_READ = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$|#+$)|```")  # #DIV/0! is a spreadsheet's broken cell
_UNITS = {"°": "deg"} | {word: word[:3] for word in ("deg", "degree", "degrees", "rad", "radian", "radians")}

Row = tuple[int, list[str]]  # the line's number, and its cells


@dataclass(frozen=True)
class Table:
    path: Path
    line: int  # of the header
    header: list[str]  # as written
    places: dict[str, int]  # of the known columns, by their plain names
    units: dict[str, str]  # "deg" or "rad", where a column's name says so
    rows: list[Row]

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"

    def require(self, names: list[str]) -> None:
        for name in names:
            if name not in self.places:
                others = [
                    word.lower() for at, word in enumerate(self.header) if at not in self.places.values()
                ]
                near = [word for word in others if suggestion(word, names) == f"did you mean {name!r}?"]
                fix = f"rename {near[0]!r} if that is it" if near else "add it to the header and the rows"
                raise BadInput(f"{self.where}: the column {name} is missing; {fix}")

    def text(self, row: Row, name: str) -> str:
        """Empty where the column or the cell is absent."""
        place, cells = self.places.get(name), row[1]
        return cells[place] if place is not None and place < len(cells) else ""

    def angle(self, row: Row, name: str, optional: bool = False) -> float:
        """Radians; NaN for an optional value that was not read."""
        cell = self.text(row, name)
        text = cell.lower().replace("−", "-").removesuffix("°").strip()
        if optional and text in _NOT_READ:
            return math.nan
        if not _NUMBER.fullmatch(text):
            problem = f"{cell!r:.40} is not a number; write the angle in degrees, or delete the row"
            problem = problem if cell else "is empty; write the angle in degrees, or delete the row"
        else:
            value = float(text.replace(",", "."))
            angle = value if self.units.get(name) == "rad" else math.radians(value)
            if abs(angle) <= MAX_ANGLE:
                return angle
            problem = f"{cell:.40} is more than a full turn; check its unit and decimal mark"
        raise BadInput(f"{self.path}, line {row[0]}, column {name}: {problem}")


def read_table(path: Path, known: re.Pattern[str]) -> Table:
    """The rows below the header, which is the line with the most `known` names. Other columns are ignored."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: is a spreadsheet; save it as CSV (UTF-8)")
    lines = io.StringIO(read_text(path, MAX_MEGABYTES))
    top = list(islice(lines, _TITLE_ROWS))
    try:
        guesses = [
            (sum(bool(known.fullmatch(_plain_name(cell)[0])) for cell in cells), -line, separator, cells)
            for line, text in enumerate(top, 1)
            if len(text) <= _LONGEST_HEADER
            for separator in _SEPARATORS
            for cells in [_cells(next(csv.reader([text], delimiter=separator, skipinitialspace=True), []))]
        ]
        found, line, separator, header = max(guesses, key=lambda guess: guess[:2], default=(0, 0, "", []))
        if not found:
            raise BadInput(
                f"{path}, line 1: no header; begin with one such as command_1,command_2,…,roll,pitch"
            )
        table = _headed(path, -line, header, known)
        lines.seek(0)
        reader = csv.reader(
            islice(lines, table.line, None), delimiter=separator, skipinitialspace=True, strict=True
        )
        for cells in map(_cells, filter(any, reader)):  # a spreadsheet may save a million empty rows
            if cells and not _COMMENT.match(cells[0]) and cells != header:
                _add_row(table, (table.line + reader.line_num, cells))
    except csv.Error as error:
        raise BadInput(f"{path}: {error}; check its quotation marks") from None
    return table


def _cells(cells: list[str]) -> list[str]:
    """Without blanks around them, or empty cells at the end."""
    cells = [unicodedata.normalize("NFKC", cell).strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _plain_name(cell: str) -> tuple[str, str]:
    """'Command 01 (deg)' is ('command_1', 'deg')."""
    words = re.findall(r"[^\W\d_]+|\d{1,9}|°", cell.lower())
    unit = _UNITS[words.pop()] if words and words[-1] in _UNITS else ""
    return "_".join(str(int(word)) if word.isdecimal() else word for word in words), unit


def _headed(path: Path, line: int, header: list[str], known: re.Pattern[str]) -> Table:
    table = Table(path, line, header, {}, {}, [])
    for place, (name, unit) in enumerate(map(_plain_name, header)):
        if name in table.places:
            raise BadInput(f"{table.where}: the column {name} is there twice; delete or rename one")
        if known.fullmatch(name):
            table.places[name] = place
            if unit:
                table.units[name] = unit
    return table


def _add_row(table: Table, row: Row) -> None:
    line, cells = row
    if not table.rows:
        # A row of units, or a ruler of dashes, may stand below the names.
        marks = {name: _plain_name(table.text(row, name)) for name in table.places}
        if not any(rest for rest, _ in marks.values()):
            table.units.update({name: unit for name, (_, unit) in marks.items() if unit})
            return
    if len(table.rows) == MAX_ROWS:
        raise BadInput(f"{table.path}, line {line}: is past the limit of {MAX_ROWS:,} rows; give fewer")
    if len(cells) > len(table.header):
        raise BadInput(
            f"{table.path}, line {line}: has {len(cells)} cells under {len(table.header)} names; "
            "with decimal commas, separate the cells by semicolons"
        )
    table.rows.append(row)
