"""How well a body explains the readings.

A reading misses the body's nearest resting direction by a Student-t error (4 degrees of freedom), or is wild.
The error's scale is unknown, and so is how it grows with the tilt; both are summed out over a few levels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.modeling.default.genome import TRUST, WHOLE
from selfmodel_ros.physics.geometry import Vec, chord_squared
from selfmodel_ros.physics.lanes import (
    WIDTH,
    Floats,
    Lanes,
    Scratch,
    any_lane,
    into_lanes,
    lane_product,
    lane_sum,
    load,
    out_of_lanes,
    scratch,
    spread,
    store,
    where,
)
from selfmodel_ros.physics.statics import (
    MAX_CORNERS,
    down_of,
    find_corners,
    pivot,
    place_boxes,
    rest_after,
    touch_down,
    trunk_frame,
)
from selfmodel_ros.physics.table import MAX_BOXES

# Each level: the noise of a level robot, the share of the tilt that adds to it, and its prior probability.
_FLOOR_DEGREES, _GROWTH, _NOISE_PRIOR = np.array(
    [
        (0.17, 0.0, 0.15),
        (0.27, 0.01, 0.2),
        (0.2, 0.04, 0.2),
        (0.5, 0.02, 0.15),
        (0.8, 0.04, 0.15),
        (1.5, 0.04, 0.1),
        (3.0, 0.04, 0.05),
    ]
).T.copy()
NOISES = np.radians(np.hypot(_FLOOR_DEGREES, _GROWTH * 10))  # at a tilt of 10°
_LEVELS = len(NOISES)
_WILD = 0.06  # density per square radian: one reading in 30, anywhere within 25°
_PIVOTS, _PATH_STEPS = 6, 2
_SAME_REST = math.radians(2)
_STRAYING = 0.07  # the chance that a pose tips another way than its path says
_SENSOR_ERROR = math.radians(4)  # a joint that reads further than this from its command was really held back
_USED, _ROLL, _PITCH, _SHARPNESS = range(4)
_ROWS = _SHARPNESS + _LEVELS


class Readings(NamedTuple):
    """Trials in lanes."""

    tilts: Floats  # (blocks, _ROWS, WIDTH): whether the lane is in use, roll, pitch, each level's 1 / 4σ²
    angles: Floats  # (blocks, n, WIDTH), if the joints' readings are not trusted
    doubts: Floats  # (blocks, n, WIDTH): what trusting them adds


def held_angles(trials: Sequence[Trial]) -> tuple[Array, Array]:
    """`Readings.angles` and `Readings.doubts`, a row for each trial."""
    commands = np.array([trial.command for trial in trials])
    gaps = np.nan_to_num(np.array([trial.measured or trial.command for trial in trials]) - commands)
    doubts = np.clip(gaps, -_SENSOR_ERROR, _SENSOR_ERROR)
    return commands + gaps - doubts, doubts


def readings_of(trials: Sequence[Trial], joints: int) -> Readings:
    if not trials:
        return Readings(*(np.zeros((0, rows, WIDTH), dtype=np.float32) for rows in (_ROWS, joints, joints)))
    read = np.array([trial.tilt for trial in trials])
    variances = np.radians(_FLOOR_DEGREES) ** 2 + np.outer(np.square(read).sum(axis=1), _GROWTH**2)
    tilts = into_lanes(np.column_stack([np.ones(len(read)), read, 1 / (4 * variances)]))
    tilts[-1, _USED, (len(read) - 1) % WIDTH + 1 :] = 0
    return Readings(tilts, *(into_lanes(rows) for rows in held_angles(trials)))


def trust_in(genome: Array) -> float:
    """How far a model goes from the commands towards the joints' own readings."""
    return min(max(0.7 + genome[WHOLE, TRUST], 0.0), 1.0)


_trust_in = inner(trust_in)


@inner
def _load_trials(genome: Array, table: Floats, readings: Readings, block: int, commands: Scratch) -> Vec:
    """Fill `commands` with a block's joint angles, and return its measured downward directions."""
    joints, trust, first = len(table) - 1, _trust_in(genome), _ROWS * block
    for joint in range(joints):
        row = block * joints + joint
        commands[joint] = load(readings.angles, row) + load(readings.doubts, row) * trust
    return down_of(table, load(readings.tilts, first + _ROLL), load(readings.tilts, first + _PITCH))


@inner
def squared_misses(genome: Array, table: Floats, readings: Readings, block: int, least_fit: float) -> Lanes:
    """From each reading to the resting direction that the body falls to when it starts there.

    This asks whether the reading is a way for the body to rest, whichever way it tipped to get there, which
    is cheaper than following the path. In block 0, the fall ends early once the fit is below `least_fit`.
    """
    commands, frames = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, trunk_frame())
    read = _load_trials(genome, table, readings, block, commands)
    corners, noise_shares = scratch(MAX_CORNERS, read), scratch(_LEVELS, 0.0)
    count = find_corners(table, frames, place_boxes(table, commands, frames), read, corners, False)
    stance, misses = touch_down(corners, count, read), spread(0)
    for _ in range(_PIVOTS):
        stance, moved = pivot(corners, count, stance)
        misses = chord_squared(stance[0], read)
        if not moved or (block == 0 and weigh_block(misses, readings.tilts, 0, noise_shares) < least_fit):
            break
    return misses


@inner
def path_fit(genome: Array, table: Floats, readings: Readings) -> float:
    """The log probability of the readings that the body can rest at, but does not reach from flat."""
    commands, strays = scratch(MAX_BOXES, spread(0)), 0.0
    for block in range(len(readings.tilts)):
        read = _load_trials(genome, table, readings, block, commands)
        reached = chord_squared(rest_after(table, commands, _PATH_STEPS), read) < (2 * _SAME_REST) ** 2
        unreached = (load(readings.tilts, _ROWS * block + _USED) > 0) & ~reached
        if any_lane(unreached):
            possible = squared_misses(genome, table, readings, block, -np.inf) < _SAME_REST**2
            strays += lane_sum(where(unreached & possible, 1, 0))
    return strays * math.log(_STRAYING)


@inner
def weigh_block(misses: Lanes, tilts: Floats, block: int, noise_shares: Scratch) -> float:
    """The log density of a block given the earlier ones, whose view of the noise is `noise_shares`."""
    used, total = load(tilts, _ROWS * block + _USED) > 0, 0.0
    for level in range(_LEVELS):
        sharpness = load(tilts, _ROWS * block + _SHARPNESS + level)
        base = 1 + misses * sharpness
        density = lane_product(where(used, sharpness * (2 / math.pi) / (base * base * base) + _WILD, 1))
        noise_shares[level] = (noise_shares[level] + 1e-100 if block else _NOISE_PRIOR[level]) * density
        total += noise_shares[level]
    for level in range(_LEVELS):
        noise_shares[level] /= total
    return math.log(total)


@inner
def noise_of(noise_shares: Scratch) -> float:
    noise = 0.0
    for level in range(_LEVELS):
        noise += noise_shares[level] * NOISES[level]
    return noise


@kernel
def _all_misses(genomes: Array, tables: Floats, readings: Readings, misses: Floats) -> None:
    blocks = len(readings.tilts)
    for body in range(len(genomes)):
        for block in range(blocks):
            store(
                misses,
                body * blocks + block,
                squared_misses(genomes[body], tables[body], readings, block, -np.inf),
            )


def misses_of(genomes: Array, tables: Floats, readings: Readings) -> Array:
    """(genomes, trials) angles between each reading and the nearest resting direction."""
    misses = np.empty((len(genomes), len(readings.tilts), 1, WIDTH), dtype=np.float32)
    _all_misses(np.ascontiguousarray(genomes), tables, readings, misses)
    return np.sqrt(out_of_lanes(misses, int(readings.tilts[:, _USED].sum()))[..., 0])


@kernel
def _weigh(misses: Floats, tilts: Floats) -> tuple[float, float]:
    noise_shares, fit = scratch(_LEVELS, 0.0), 0.0
    for block in range(len(tilts)):
        fit += weigh_block(load(misses, block), tilts, block, noise_shares)
    return fit, noise_of(noise_shares)


def weigh(misses: Array, readings: Readings) -> tuple[float, float]:
    """The log likelihood and the noise, for misses that another physics has found."""
    return _weigh(into_lanes(np.square(misses)[:, None]), readings.tilts) if len(misses) else (0.0, 0.0)
