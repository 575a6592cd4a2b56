"""What the models of some genotypes read for some actions, on either back end."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.modeling.paper.genotype import SIDES, assemble, decode, translate
from selfmodel_ros.physics.backend import Backend, open_backend
from selfmodel_ros.physics.lanes import WIDTH, Floats, into_lanes, out_of_lanes
from selfmodel_ros.physics.statics import PATH_STEPS, Statics, table_tilts
from selfmodel_ros.physics.table import ORDER, pack

SENSOR_RANGE = math.pi / 2  # of the paper's tilt sensors


def model_backend(physics: str) -> Backend:
    """Genes may put two parts in one place, so models' parts pass through each other, as in the solver."""
    if physics != "pybullet":
        return open_backend(physics)
    from selfmodel_ros.physics.bullet import Bullet

    return Bullet(self_collision=False)


def sensed(tilts: Array) -> Array:
    return np.minimum(np.maximum(tilts, -SENSOR_RANGE), SENSOR_RANGE)


def predictor(parts: PartSet, backend: Backend, actions: Array) -> Callable[[Array], Array]:
    """A function from (models, n, 2) genes to (models, actions, 2) tilts."""
    if not isinstance(backend, Statics):
        return lambda genotypes: sensed(backend.tilts(translate(parts, genotypes), actions))

    # Building a Body takes many times longer than solving it, so the solver's tables are looked up instead.
    trunk, starts, slopes = _table_rows(parts)
    blocks, rows = into_lanes(actions), np.arange(len(parts))

    def predict(genotypes: Array) -> Array:
        parents, sides, shares = decode(genotypes)
        found = (parents * SIDES + sides) * len(parts) + rows
        tables = np.empty((len(genotypes), len(parts) + 1, len(trunk)), dtype=np.float32)
        tables[:, 0] = trunk
        tables[:, 1:] = starts.take(found, 0) + slopes.take(found, 0) * shares.astype(np.float32)[..., None]
        tilts = np.empty((len(tables), len(blocks), 2, WIDTH), dtype=np.float32)
        table_tilts(tables, blocks, PATH_STEPS, tilts)
        return sensed(out_of_lanes(tilts, len(actions)))

    return predict


@lru_cache(maxsize=4)
def _table_rows(parts: PartSet) -> tuple[Floats, Floats, Floats]:
    """The trunk's row; and by parent, side and part, the row at the side's start and its change along it."""
    count = len(parts)
    tables = np.array(
        [
            pack(
                assemble(
                    parts, np.minimum(parent, np.arange(count)), np.full(count, side), np.full(count, end)
                )
            )
            for end in (0.0, 1.0)
            for parent in range(count)
            for side in range(SIDES)
        ]
    )
    tables[:, 1:, ORDER] = np.arange(1, count + 1)  # a parent's number is always below its child's
    starts, ends = tables[:, 1:].reshape(2, -1, tables.shape[-1])
    return tables[0, 0], starts, ends - starts
