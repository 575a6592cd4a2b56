"""Parts and bodies as JSON values, in SI units. A field that a stored file lacks takes its default."""

import hashlib
import json
import math
from dataclasses import MISSING, fields
from typing import Any, TypeVar, get_args

from selfmodel_ros.body.model import Body, Joint, JointState
from selfmodel_ros.body.parts import MAX_PARTS, AxisKind, Part, PartSet
from selfmodel_ros.errors import BadInput

Record = TypeVar("Record", Part, Joint)
_CHOICES = {
    (Part, "axis"): get_args(AxisKind),
    (Part, "direction"): (1, -1, None),
    (Joint, "direction"): (1, -1),
    (Joint, "state"): get_args(JointState),
    (Joint, "parent"): range(MAX_PARTS + 1),
}


def parts_to_json(parts: PartSet) -> dict[str, Any]:
    return {"trunk": _to_json(parts.trunk), "parts": [_to_json(part) for part in parts.parts]}


def body_to_json(body: Body) -> dict[str, Any]:
    return parts_to_json(body) | {
        "joints": [_to_json(joint) for joint in body.joints],
        "imu_rotation": _plain(body.imu_rotation),
        "tilt_gain": float(body.tilt_gain),
    }


def parts_from_json(value: Any, where: str = "the parts") -> PartSet:
    try:
        parts = PartSet(_from_json(Part, value["trunk"]), tuple(_from_json(Part, p) for p in value["parts"]))
        if not 1 <= len(parts) <= MAX_PARTS:
            raise ValueError(f"{len(parts)} parts, not 1 to {MAX_PARTS}")
        for number, part in enumerate(parts.boxes):
            if min(*part.size, part.mass) <= 0:
                raise ValueError(f"part {number} needs a size and a mass above zero")
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(where, error) from None
    return parts


def body_from_json(value: Any, where: str = "the body") -> Body:
    parts = parts_from_json(value, where)
    try:
        return Body(
            parts.trunk,
            parts.parts,
            tuple(_from_json(Joint, joint) for joint in value["joints"]),
            _checked("imu_rotation", value.get("imu_rotation", (0, 0, 0)), 3),
            _checked("tilt_gain", value.get("tilt_gain", 1), 0),
        )
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(where, error) from None


def body_hash(body: Body) -> str:
    """Names a body's mechanics: the same for its model.json and its URDF, whatever the parts are called.

    Stored gaits carry it, so what goes into it must not change. Its SI values are cut to five decimals.
    """
    centers, rotations = body.frames([0.0] * len(body))
    moved, _ = body.frames([1.0] * len(body))  # shows the axes, the hinges' places and the directions
    values = [*centers.flat, *rotations.flat, *moved.flat]
    for part in body.boxes:
        values += [*part.size, part.mass, *part.mass_center]
    # The odd offset keeps typed decimals away from the edges of the rounding.
    steps = [math.floor(value * 1e5 + 0.3183) for value in values]
    text = json.dumps([[int(parent) for parent in body.parents], [j.state for j in body.joints], steps])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """Built-in types only, as estimators hand over NumPy's."""
    if isinstance(value, tuple | list):
        return [float(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _to_json(record: Part | Joint) -> dict[str, Any]:
    return {field.name: _plain(getattr(record, field.name)) for field in fields(record)}


def _from_json(kind: type[Record], value: Any) -> Record:
    given: dict[str, Any] = {}
    for field in fields(kind):
        name = field.name
        if name not in value and field.default is not MISSING:
            continue
        if (kind, name) in _CHOICES:
            if value[name] not in _CHOICES[kind, name]:
                raise ValueError(f"{name} cannot be {value[name]!r}")
            given[name] = int(value[name]) if isinstance(value[name], float) else value[name]
        elif name == "name":
            given[name] = str(value[name])
        else:
            given[name] = _checked(name, value[name], 0 if field.type is float else len(get_args(field.type)))
    return kind(**given)


def _checked(name: str, value: Any, length: int) -> Any:
    """A finite number, or a tuple of them if `length` is not 0."""
    items = tuple(map(float, value if length else [value]))
    if len(items) != max(length, 1) or not all(map(math.isfinite, items)):
        raise ValueError(f"{name} cannot be {value!r}")
    return items if length else items[0]


def _damaged(where: str, error: Exception) -> BadInput:
    cause = f"{error} is missing" if isinstance(error, KeyError) else error
    return BadInput(f"{where}: {cause}; give a file as selfmodel wrote it")
