"""Trials from a ROS 2 bag of `joint_states` and a tilt or IMU topic. It needs no ROS."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from selfmodel_ros.body.held_poses import SHORTEST_HOLD, Stream, held_poses
from selfmodel_ros.body.joint_order import in_part_order
from selfmodel_ros.body.parts import MAX_PARTS, Array
from selfmodel_ros.body.table import MAX_ANGLE, MAX_ROWS
from selfmodel_ros.body.tilt import tilt_from_up
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput

MAX_MESSAGES = 2_000_000  # on the topics that are read: over an hour at 200 Hz on each
JOINTS, GOALS = "sensor_msgs/msg/JointState", "trajectory_msgs/msg/JointTrajectory"
TILT, IMU = "geometry_msgs/msg/Vector3Stamped", "sensor_msgs/msg/Imu"


def read_bag(path: Path, joints: int | None = None) -> list[Trial]:
    """`path` is the bag's folder, its metadata.yaml, or one .db3 or .mcap file."""
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.exists():
        raise BadInput(f"{path}: no such file; check the path")
    if path.is_dir() and not (path / "metadata.yaml").is_file():
        raise BadInput(
            f"{path}: holds neither trials.csv nor a bag's metadata.yaml; give a CSV, a run or a bag"
        )
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as bag:
            trials = held_poses(*_streams(bag, path, joints))
    except BadInput:
        raise
    except Exception as error:  # each storage format fails in its own way
        cause = " ".join(str(error).split())
        raise BadInput(f"{path}: cannot be read as a bag ({cause}); try `ros2 bag reindex`") from None
    if not trials:
        raise BadInput(f"{path}: has no held pose; hold each for at least {2.5 * SHORTEST_HOLD:g} s")
    if len(trials) > MAX_ROWS:
        raise BadInput(f"{path}: has more than the limit of {MAX_ROWS:,} held poses; give a shorter bag")
    return trials


def _streams(bag: AnyReader, path: Path, expected: int | None) -> tuple[Stream, Stream, Stream | None]:
    state_topic = _topic(bag, path, JOINTS, "joint_states")
    tilt_topic = _topic(bag, path, TILT, "tilt", only_so_named=True) or _topic(bag, path, IMU, "imu/data")
    if not state_topic or not tilt_topic:
        missing = "tilt or sensor_msgs/Imu" if state_topic else "sensor_msgs/JointState"
        raise BadInput(f"{path}: has no {missing} topic; record joint_states, and tilt or imu/data")
    if bag.topics[state_topic].msgcount + bag.topics[tilt_topic].msgcount > MAX_MESSAGES:
        raise BadInput(f"{path}: has more than the limit of {MAX_MESSAGES:,} readings; give a shorter bag")

    where = f"{path}, topic {state_topic}"
    received, stamps, angles, names = _joint_angles(_messages(bag, state_topic), where)
    if len(names) > MAX_PARTS or expected not in (None, len(names)):
        wanted = f"the robot has {expected} parts" if expected else f"the limit is {MAX_PARTS}"
        raise BadInput(f"{where}: has {len(names)} joints, but {wanted}; give this robot's --parts")
    tilt_received, tilt_stamps, tilts = _tilts(bag, tilt_topic, f"{path}, topic {tilt_topic}")
    # Stamps say when a reading was taken, in simulated time too, but only if both come from one clock.
    one_clock = np.median(np.abs(np.interp(received, tilt_received, tilt_stamps) - stamps)) < 0.25
    stamped = one_clock and all(
        np.diff(times).min(initial=0) >= 0 < np.ptp(times) for times in (stamps, tilt_stamps)
    )
    times, tilt_times = (stamps, tilt_stamps) if stamped else (received, tilt_received)

    goals = _goals(bag, _topic(bag, path, GOALS, "joint_trajectory", only_so_named=True), names)
    if goals is not None:
        goals = Stream(np.interp(goals.times, received, times), goals.values)
    return Stream(times, angles), Stream(tilt_times, tilts), goals


def _topic(bag: AnyReader, path: Path, kind: str, usual: str, only_so_named: bool = False) -> str:
    """The one topic of a type, or of several the one with the usual name; empty if there is none."""
    topics = [name for name, topic in bag.topics.items() if topic.msgtype == kind and topic.msgcount]
    named = [name for name in topics if f"/{name}".endswith(f"/{usual}")]
    topics = named if named or only_so_named else topics
    if len(topics) > 1:
        raise BadInput(f"{path}: {' and '.join(topics)} could each be the robot's; record just one of them")
    return "".join(topics)


def _messages(bag: AnyReader, topic: str) -> Iterator[tuple[float, float, Any]]:
    """When each was received and stamped, in seconds, and the message."""
    for connection, received, raw in bag.messages(bag.topics[topic].connections):
        message: Any = bag.deserialize(raw, connection.msgtype)
        yield received / 1e9, message.header.stamp.sec + message.header.stamp.nanosec / 1e9, message


def _joint_angles(
    messages: Iterator[tuple[float, float, Any]], where: str
) -> tuple[Array, Array, Array, list[str]]:
    """A message may name any of the joints, in any order; the others keep their last reading."""
    latest: dict[str, float] = {}
    rows = []
    for received, stamp, message in messages:
        latest.update(zip(message.name, message.position.tolist(), strict=False))
        rows.append((received, stamp, *latest.values()))
    table = np.array([row for row in rows if len(row) == len(rows[-1])])
    table = table[np.isfinite(table).all(axis=1)]
    if not latest or not len(table):
        raise BadInput(f"{where}: never has a position for every joint; check the servos and record again")
    if (
        np.abs(np.median(table[:, 2:], axis=0)).max() > MAX_ANGLE
        or np.percentile(np.abs(table[:, 2:]), 95) > MAX_ANGLE
    ):
        raise BadInput(f"{where}: its positions look like degrees; publish radians")
    names = in_part_order(list(latest))
    return table[:, 0], table[:, 1], table[:, [2 + list(latest).index(name) for name in names]], names


def _tilts(bag: AnyReader, topic: str, where: str) -> tuple[Array, Array, Array]:
    is_imu = bag.topics[topic].msgtype == IMU
    rows = [
        (received, stamp, *(_ups(message) if is_imu else (message.vector.x, message.vector.y)))
        for received, stamp, message in _messages(bag, topic)
    ]
    table = np.array(rows)
    table = table[np.isfinite(table).all(axis=1)]
    if not len(table):
        raise BadInput(f"{where}: has no finite reading; check the sensor and record again")
    tilts = table[:, 2:]
    if is_imu:  # a driver without a filter leaves the orientation constant
        tilts = tilt_from_up(tilts[:, :3] if np.ptp(tilts[:, :3], axis=0).any() else tilts[:, 3:])
    if np.abs(tilts).max() > MAX_ANGLE:
        raise BadInput(f"{where}: its angles look like degrees; publish radians")
    if np.median(np.abs(tilts).max(axis=1)) > math.pi / 3:
        raise BadInput(
            f"{where}: the sensor's z axis does not point up; record the imu node's `tilt` instead"
        )
    return table[:, 0], table[:, 1], tilts


def _ups(imu: Any) -> tuple[float, ...]:
    """The upward direction by the orientation, and by the accelerometer."""
    turn, force = imu.orientation, imu.linear_acceleration
    x, y, z, w = turn.x, turn.y, turn.z, turn.w
    up = (2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z)
    return (*((0.0, 0.0, 0.0) if imu.orientation_covariance[0] == -1 else up), force.x, force.y, force.z)


def _goals(bag: AnyReader, topic: str, names: list[str]) -> Stream | None:
    """Where each trajectory for all the joints ends, by the time at which it was received."""
    rows = [
        (received, *(message.points[-1].positions[message.joint_names.index(name)] for name in names))
        for received, _, message in (_messages(bag, topic) if topic else ())
        if message.points and set(message.joint_names) == set(names)
        if len(message.points[-1].positions) == len(names)
    ]
    return Stream(np.array(rows)[:, 0], np.array(rows)[:, 1:]) if rows else None
