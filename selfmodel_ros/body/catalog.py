"""From what a user gives for `--robot` or `--model` to a body."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from selfmodel_ros.body.body_json import body_from_json
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts_file import built_in_names, load_parts, locate
from selfmodel_ros.body.text_file import read_text
from selfmodel_ros.errors import BadInput

MAX_JSON_MEGABYTES = 50


def load_body(name_or_path: str | Path) -> Body:
    """A built-in name, a URDF or xacro file, a run's `model.json`, or the folder that holds one."""
    path = locate(name_or_path, "urdf", ".urdf")
    if path.is_dir():
        path /= "model.json"
    if path.suffix.lower() == ".json":
        return body_from_json(read_json(path, "body")["body"], str(path))
    if path.suffix.lower() in (".yaml", ".yml"):
        raise BadInput(f"{path}: a parts file has no tree; give it as --parts, and here a URDF or model.json")

    from selfmodel_ros.body.urdf_in import read_urdf  # its parsers are slow to load

    body = read_urdf(path)
    if str(name_or_path) in built_in_names():  # its parts file says what is known before it moves
        parts = load_parts(name_or_path)
        return replace(body, trunk=parts.trunk, parts=parts.parts)
    return body


def read_json(path: Path, *required: str) -> dict[str, Any]:
    """One of our stored JSON files, which must be of a known format and have the required keys."""
    try:
        content = json.loads(read_text(path, MAX_JSON_MEGABYTES))
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{path}, line {error.lineno}: {error.msg}; give a file as selfmodel wrote it"
        ) from None
    for key in ("format", *required):
        if not isinstance(content, dict) or key not in content:
            raise BadInput(f"{path}: has no {key!r}; check that it is the right file of a run")
        if content["format"] != 1:
            raise BadInput(f"{path}: format {content['format']!r} is not known; upgrade selfmodel_ros")
    return content
