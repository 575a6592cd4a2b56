"""sensor_msgs/Imu, as REP-145 fills it."""

import math

import numpy as np
from geometry_msgs.msg import Quaternion, Vector3
from sensor_msgs.msg import Imu

from selfmodel_ros.body.parts import Array
from selfmodel_ros.nodes.shell import to_stamp
from selfmodel_ros.robots.imu.chips import GRAVITY

ABSENT = -1.0  # as the first element of a field's covariance


def imu_message(seconds: float, force: Array, turn: Array, tilt: Array | None = None) -> Imu:
    """The orientation, if there is a tilt, has no yaw."""
    message = Imu(linear_acceleration=_vector(force), angular_velocity=_vector(turn))
    message.header.stamp, message.header.frame_id = to_stamp(seconds), "imu_link"
    if tilt is None:
        message.orientation_covariance[0] = ABSENT
    else:
        (sr, cr), (sp, cp) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in tilt)
        message.orientation = Quaternion(x=sr * cp, y=cr * sp, z=-sr * sp, w=cr * cp)
    return message


def force_and_turn(message: Imu) -> tuple[Array, Array]:
    """From the orientation if the message has no acceleration, or one with gravity taken out."""
    a, w, q = message.linear_acceleration, message.angular_velocity, message.orientation
    force, turn = np.array([a.x, a.y, a.z]), np.array([w.x, w.y, w.z])
    no_gravity = message.linear_acceleration_covariance[0] == ABSENT or math.hypot(*force) < GRAVITY / 2
    # The default quaternion is what a driver sends when it has no orientation and does not say so.
    if no_gravity and message.orientation_covariance[0] != ABSENT and (q.x or q.y or q.z):
        up = (2 * (q.x * q.z - q.w * q.y), 2 * (q.y * q.z + q.w * q.x), 1 - 2 * (q.x**2 + q.y**2))
        force = GRAVITY * np.array(up)
    return force, turn * (message.angular_velocity_covariance[0] != ABSENT)


def _vector(values: Array) -> Vector3:
    x, y, z = values.tolist()
    return Vector3(x=x, y=y, z=z)
