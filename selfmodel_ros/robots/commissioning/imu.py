"""The IMU's offsets, scales, axes and gyro bias, from seven ways of holding the robot still."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.commissioning.dialogue import Dialogue
from selfmodel_ros.robots.imu.chips import GRAVITY
from selfmodel_ros.robots.imu.fusion import ImuCalibration
from selfmodel_ros.robots.imu.sensor import ImuError, ImuSource

# Each with the upward direction in the trunk's frame. Only the first must be exact: the others count by the
# strength of gravity, which is the same however the robot is held. The last serves a chip mounted at 45°.
POSES = (
    ("Stand the trunk level on a box, and let go", (0, 0, 1)),
    ("Lift the nose until it points straight up, and hold still", (1, 0, 0)),
    ("Now lift the robot's own left side until it faces up, and hold still", (0, 1, 0)),
    ("Point the nose straight down, and hold still", (-1, 0, 0)),
    ("Let the right side face up, and hold still", (0, -1, 0)),
    ("Turn the robot upside down, and hold still", (0, 0, -1)),
    ("Let the corner between the nose and the left side point up, and hold still", (0.707, 0.707, 0)),
)
UPS = np.array([up for _, up in POSES])
READINGS, READING_SECONDS = 50, 0.01
SHAKING = 0.5  # m/s² of scatter; a steady hand has a fifth of this
TURNING = math.radians(1)  # a second, of scatter, for a robot that stands by itself
ASKEW = math.radians(35)  # between a pose as it was held and as it was meant
SQUARE = math.radians(10)  # a chip this near to square is square, and the hand was off


def measure_imu(dialogue: Dialogue, imu: ImuSource) -> ImuCalibration:
    dialogue.say("Now the IMU. Choose which end of the trunk is the nose, and mind the cables.")
    while True:
        force, bias = dialogue.measure(POSES[0][0], partial(_hold, imu, TURNING))
        forces = [force, *(dialogue.measure(text, partial(_hold, imu, math.inf))[0] for text, _ in POSES[1:])]
        try:
            return calibrate(forces, bias)
        except BadInput as error:
            dialogue.say(f"  {error}")


def sample(imu: ImuSource) -> tuple[Array, Array]:
    """(k, 3) forces and turns, over half a second or more. Single faults are ridden out."""
    readings: list[tuple[Array, Array]] = []
    end = time.monotonic() + 10 * READINGS * READING_SECONDS
    while len(readings) < READINGS and time.monotonic() < end:
        with suppress(ImuError):
            readings.append(imu.read())
        time.sleep(READING_SECONDS)
    while len(readings) < READINGS / 5:
        readings.append(imu.read())  # or its error says why not
    forces, turns = zip(*readings, strict=True)
    return np.array(forces), np.array(turns)


def calibrate(forces: Sequence[Array], gyro_bias: Array) -> ImuCalibration:
    """From the raw force in each of POSES."""
    raw = np.array(forces)
    offset, scale = _fit_ellipsoid(raw)
    ups = (raw - offset) / scale / GRAVITY
    # Rows: the trunk's axes in the chip's frame, as the orthogonal matrix nearest to all the poses.
    left, _, right = np.linalg.svd(UPS.T @ ups)
    axes = left @ right
    errors = np.linalg.norm(ups @ axes.T - UPS, axis=1)
    if errors.max() > ASKEW:
        raise BadInput("these poses do not fit together; hold each of them again")
    if np.linalg.det(axes) < 0:
        raise BadInput("left and right were mixed up; take the robot's own left, as if you rode on it")
    if np.abs(np.linalg.norm(ups, axis=1) - 1).max() > 0.02 or np.abs(scale - 1).max() > 0.4:
        raise BadInput("gravity's strength differs between the poses; hold still, and check the IMU's units")
    z, x = _unit(ups[0]), axes[0]
    nearest = np.sign(x) * (np.abs(x) == np.abs(x).max())
    x = _unit(np.cross(np.cross(z, nearest if nearest @ x > math.cos(SQUARE) else x), z))
    rows = (as_vector(x), as_vector(np.cross(z, x)), as_vector(z))
    return ImuCalibration(rows, as_vector(offset), as_vector(scale), as_vector(gyro_bias))


def _fit_ellipsoid(raw: Array) -> tuple[Array, Array]:
    """Σ ((raw − offset) / scale)² = g² is linear in a and b when written as Σ a raw² + b raw = 1."""
    terms = np.linalg.lstsq(np.hstack([raw**2, raw]), np.ones(len(raw)), rcond=None)[0]
    a, b = terms[:3], terms[3:]
    if not (a > 1e-9).all():
        raise BadInput("the poses were too much alike; turn the robot a quarter turn for each")
    offset = -b / (2 * a)
    return offset, np.sqrt((1 + a @ offset**2) / a) / GRAVITY


def _hold(imu: ImuSource, turning: float) -> tuple[Array, Array]:
    forces, turns = sample(imu)
    if forces.std(axis=0).max() > SHAKING or turns.std(axis=0).max() > turning:
        raise ImuError("the robot moved meanwhile; keep it still for a second")
    return forces.mean(axis=0), turns.mean(axis=0)


def _unit(vector: Array) -> Array:
    return vector / np.linalg.norm(vector)
