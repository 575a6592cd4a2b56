"""gait.json: one gait at the top level, and any further directions under "others"."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import read_json
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import DIRECTIONS, Gait
from selfmodel_ros.robots.trajectory import ROUNDING

GAIT = "gait.json"
MAX_POSES, LONGEST_STRIDE = 200, 60.0  # s


def gaits_to_json(gaits: Sequence[Gait]) -> dict[str, Any]:
    first, *others = (
        {
            "direction": gait.direction,
            "poses": gait.poses.tolist(),
            "seconds_per_pose": gait.seconds_per_pose,
            "velocity": list(gait.velocity),
        }
        for gait in gaits
    )
    return {**first, "body_hash": gaits[0].body_hash, "others": others}


def gaits_from_json(data: dict[str, Any], where: str = GAIT) -> list[Gait]:
    try:
        gaits = [_gait(entry, str(data["body_hash"])) for entry in (data, *data.get("others", ()))]
        if len({gait.direction for gait in gaits}) < len(gaits):
            raise ValueError("two gaits have the same direction")
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BadInput(f"{where}: {cause}; give a file that `selfmodel gait` wrote") from None
    return gaits


def load_gaits(path: str | Path, body: Body) -> list[Gait]:
    """The gaits in a file or a run folder, if they were made for this body."""
    path = Path(path, GAIT) if Path(path).is_dir() else Path(path)
    gaits = gaits_from_json(read_json(path), str(path))
    require_fit(gaits, body, body.limits, str(path))
    return gaits


def require_fit(gaits: Sequence[Gait], body: Body, limits: Array, where: str) -> None:
    """Refuse gaits that were made for another body, or that leave these (n, 2) limits."""
    for gait in gaits:
        if gait.body_hash != body_hash(body) or gait.poses.shape[1] != len(limits):
            raise BadInput(f"{where}: made for another body; run `selfmodel gait` on this one")
        outside = (gait.poses < limits[:, 0] - ROUNDING) | (gait.poses > limits[:, 1] + ROUNDING)
        if outside.any():
            pose, joint = np.argwhere(outside)[0] + 1
            raise BadInput(
                f"{where}: pose {pose} of the {gait.direction} gait is outside the range of joint_{joint};"
                " run `selfmodel gait` on a model with the present ranges"
            )


def _gait(entry: dict[str, Any], made_for: str) -> Gait:
    rows, seconds = entry["poses"], float(entry["seconds_per_pose"])
    if not 2 <= len(rows) <= MAX_POSES or len({len(row) for row in rows}) != 1:
        raise ValueError(f"poses must be 2 to {MAX_POSES} rows of equal length")
    poses, velocity = np.array(rows, dtype=float), as_vector(entry.get("velocity", (0, 0, 0)))
    if poses.ndim != 2 or not np.isfinite(poses).all() or not math.isfinite(sum(velocity)):
        raise ValueError("poses and velocity must hold finite numbers")
    longest = LONGEST_STRIDE / len(poses)
    if not 0.01 <= seconds <= longest:
        raise ValueError(f"seconds_per_pose must be from 0.01 to {longest:g}, not {seconds}")
    if entry["direction"] not in DIRECTIONS:
        raise ValueError(f"direction must be one of {', '.join(DIRECTIONS)}, not {entry['direction']!r}")
    return Gait(poses, seconds, entry["direction"], made_for, velocity)
