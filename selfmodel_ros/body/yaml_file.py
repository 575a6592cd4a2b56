"""Strict reading of the YAML files that people type. `where` names the file and the place in messages."""

import math
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

import yaml

from selfmodel_ros.body.text_file import read_text, suggestion
from selfmodel_ros.errors import BadInput

MAX_MEGABYTES = 0.1  # PyYAML takes about a second for this much


class _Loader(yaml.SafeLoader):
    """Without PyYAML's silent surprises: a repeated key, a name taken for a number, and 045 for octal."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, value in node.value:
            if key.value == "name" and isinstance(value, yaml.ScalarNode):
                value.tag = self.DEFAULT_SCALAR_TAG
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_yaml_int(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if node.value.lstrip("+-").isdecimal() else super().construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


def read_yaml(path: str | Path, valid: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    """The file's top-level mapping, with its keys checked."""
    text = read_text(Path(path), MAX_MEGABYTES).replace("\xa0", " ")  # pasted from a web page
    try:
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "use spaces, not tabs" if "'\\t'" in str(error.problem) else "correct the YAML there"
        raise BadInput(f"{path}, line {line}: {error.problem}; {fix}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise BadInput(f"{path}: is not YAML text; check that it is the right file") from None
    return mapping(content, str(path), valid, required)


def mapping(value: Any, where: str, valid: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    """A mapping that has every required key and no unknown one."""
    if not isinstance(value, dict):
        raise BadInput(f"{where}: expected 'key: value' pairs; give {', '.join(required or valid)}")
    for key in value:
        if key not in valid:
            # In {mass: 0,143} YAML takes the decimals for a key.
            fix = "write decimals with a point" if str(key).isdigit() else suggestion(key, valid)
            raise BadInput(f"{where}: unknown key {key!r}; {fix}")
    for key in required:
        if key not in value:
            raise BadInput(f"{where}: {key!r} is missing; add it")
    return value


def number(value: Any, where: str, low: float = -math.inf, high: float = math.inf, unit: str = "") -> float:
    """A finite number from `low` to `high`."""
    try:
        result = float(str(value))  # through text: YAML 1.1 takes 1e-3 for a word, and `true` is no number
    except ValueError:
        result = math.nan
    suffix = f" in {unit}" if unit else ""
    if not math.isfinite(result):
        raise BadInput(f"{where}: {_shown(value)} is not a number; write a plain number{suffix}, such as 0.5")
    if not low <= result <= high:
        raise BadInput(f"{where}: {result:g} is out of range; give a value{suffix} from {low:g} to {high:g}")
    return result


def numbers(
    value: Any, where: str, count: int, low: float = -math.inf, high: float = math.inf, unit: str = ""
) -> tuple[float, ...]:
    """A list of exactly `count` numbers."""
    if not isinstance(value, list) or len(value) != count:
        raise BadInput(f"{where}: expected {count} numbers; write them in [ ], with decimal points")
    return tuple(number(item, where, low, high, unit) for item in value)


def choice(value: Any, where: str, valid: Collection[str]) -> str:
    """One of some lower-case words, in any letter case."""
    if value is None:
        raise BadInput(f"{where}: is empty; write one of {', '.join(valid)}")
    word = str(value).strip().lower()
    if word not in valid:
        raise BadInput(f"{where}: unknown value {_shown(value)}; {suggestion(value, valid)}")
    return word


def _shown(value: Any) -> str:
    return "an empty value" if value is None else f"{value!r:.40}"
