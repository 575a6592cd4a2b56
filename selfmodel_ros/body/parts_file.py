"""The parts file: sizes, masses and servos, and no tree. Its angles are in degrees."""

import math
from pathlib import Path
from typing import Any

import yaml

from selfmodel_ros.body.parts import MAX_PARTS, Part, PartSet
from selfmodel_ros.body.yaml_file import choice, mapping, number, numbers, read_yaml
from selfmodel_ros.errors import BadInput
from selfmodel_ros.share import share_folder

SIZE_RANGE = (0.001, 2.0)  # m; millimetres or centimetres typed for metres fall outside
MASS_RANGE = (0.0001, 50.0)  # kg
BOX_KEYS = ("name", "size", "mass", "mass_center")
SERVO_KEYS = ("axis", "direction", "limits", "speed", "torque")
DIRECTIONS = {"1": 1, "-1": -1, "unknown": None}


def built_in_names() -> list[str]:
    """The bodies that come with the package: each has a URDF and a parts file."""
    return sorted(path.stem for path in (share_folder() / "urdf").glob("*.urdf"))


def locate(name_or_path: str | Path, folder: str, suffix: str) -> Path:
    """A built-in name's file in a share folder, or else the user's own file."""
    if str(name_or_path) in built_in_names():
        return share_folder() / folder / f"{name_or_path}{suffix}"
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise BadInput(f"{path}: no such file; give a path, or one of {', '.join(built_in_names())}")
    return path


def load_parts(name_or_path: str | Path) -> PartSet:
    path = locate(name_or_path, "config", ".yaml")
    if path.suffix.lower() in (".urdf", ".xacro"):
        raise BadInput(f"{path}: is a whole body; give it as --robot or --model, and here a YAML parts file")
    content = read_yaml(path, ("format", "trunk", "servo", "parts"), required=("trunk", "parts"))
    if number(content.get("format", 1), f"{path}, format") != 1:
        raise BadInput(f"{path}: format {content['format']!r} is not known; upgrade selfmodel_ros")
    entries = content["parts"]
    if not isinstance(entries, list) or not entries:
        raise BadInput(f"{path}, parts: expected a list; write '- {{size: [...], mass: ...}}' for each part")
    if len(entries) > MAX_PARTS:
        raise BadInput(f"{path}, parts: {len(entries)} parts are too many; list at most {MAX_PARTS}")
    shared = _servo(mapping(content.get("servo", {}), f"{path}, servo", SERVO_KEYS), f"{path}, servo")
    return PartSet(
        _part(content["trunk"], f"{path}, trunk", BOX_KEYS, {}),
        tuple(
            _part(entry, f"{path}, part {index}", BOX_KEYS + SERVO_KEYS, shared)
            for index, entry in enumerate(entries, 1)
        ),
    )


def parts_to_yaml(parts: PartSet) -> str:
    """The text of a parts file, without the values that are the defaults."""
    content = {"format": 1, "trunk": _entry(parts.trunk), "parts": [_entry(part) for part in parts.parts]}
    return yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _part(entry: Any, where: str, keys: tuple[str, ...], shared: dict[str, Any]) -> Part:
    entry = mapping(entry, where, keys, required=("size", "mass"))
    box: dict[str, Any] = {
        "name": str(entry.get("name", "")),
        "size": numbers(entry["size"], f"{where}, size", 3, *SIZE_RANGE, "metres"),
        "mass": number(entry["mass"], f"{where}, mass", *MASS_RANGE, "kilograms"),
        "mass_center": numbers(entry.get("mass_center", [0, 0, 0]), f"{where}, mass_center", 3),
    }
    if any(abs(offset) > side / 2 for offset, side in zip(box["mass_center"], box["size"], strict=True)):
        raise BadInput(f"{where}, mass_center: lies outside the box; give metres from the box's centre")
    return Part(**box, **(shared | _servo(entry, where)))


def _servo(entry: dict[str, Any], where: str) -> dict[str, Any]:
    """The servo's fields of a Part, as far as the entry states them."""
    servo: dict[str, Any] = {}
    if "axis" in entry:
        servo["axis"] = choice(entry["axis"], f"{where}, axis", ("lifting", "swinging", "unknown"))
    if "direction" in entry:
        servo["direction"] = DIRECTIONS[choice(entry["direction"], f"{where}, direction", DIRECTIONS)]
    if "limits" in entry:
        low, high = numbers(entry["limits"], f"{where}, limits", 2, -180, 180, "degrees")
        if not low <= 0 <= high or low == high:
            raise BadInput(f"{where}, limits: give [lowest, highest], with the flat pose's 0 between them")
        if max(-low, high) <= 3.15:
            raise BadInput(f"{where}, limits: [{low:g}, {high:g}] look like radians; give degrees")
        servo["limits"] = (math.radians(low), math.radians(high))
    if "speed" in entry:
        servo["speed"] = math.radians(number(entry["speed"], f"{where}, speed", 15, 5000, "degrees a second"))
    if "torque" in entry:
        servo["torque"] = number(entry["torque"], f"{where}, torque", 0.001, 1000, "newton metres")
    return servo


def _entry(part: Part) -> dict[str, Any]:
    typed = {
        "name": part.name,
        "size": [float(side) for side in part.size],
        "mass": float(part.mass),
        "mass_center": [float(offset) for offset in part.mass_center],
        "axis": part.axis,
        "direction": part.direction,
        "limits": [round(math.degrees(limit), 9) for limit in part.limits],
        "speed": round(math.degrees(part.speed), 9),
        "torque": float(part.torque),
    }
    plain = Part(size=(0, 0, 0), mass=0)
    return {key: value for key, value in typed.items() if getattr(part, key) != getattr(plain, key)}
