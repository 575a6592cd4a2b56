"""Real bags, written by rosbags: a robot that moves from flat to each pose, holds it, and returns."""

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from selfmodel_ros.body import bag_file
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.body.trials_file import read_trials
from selfmodel_ros.cli.main import main
from selfmodel_ros.errors import BadInput

STORE = get_typestore(Stores.ROS2_JAZZY)
POSES = np.radians([[0, 0, 0], [30, -20, 10], [-40, 15, 0], [5, 35, -25]])
TILTS = np.radians([[0.5, -1], [7, 2], [-12, 5], [3, -20]])
NAMES = ["joint_1", "joint_2", "joint_3"]


def new(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def header(seconds):
    return new("std_msgs/Header", new("builtin_interfaces/Time", int(seconds), int(seconds % 1 * 1e9)), "")


def joint_state(seconds, angles, order=(0, 1, 2)):
    names, empty = [NAMES[at] for at in order], np.zeros(0)
    return new("sensor_msgs/JointState", header(seconds), names, angles[list(order)], empty, empty)


def tilt(seconds, angles):
    return new("geometry_msgs/Vector3Stamped", header(seconds), new("geometry_msgs/Vector3", *angles, 0))


def imu(seconds, angles, fused=True):
    turn = Rotation.from_euler("xyz", [*angles, seconds]).as_quat() if fused else (0, 0, 0, 1)
    force, unknown = (0, 0, 9.8) if fused else 9.8 * up_from_tilt(angles), np.zeros(9)
    spin, force = new("geometry_msgs/Vector3", 0, 0, 0), new("geometry_msgs/Vector3", *force)
    turn = new("geometry_msgs/Quaternion", *turn)
    return new("sensor_msgs/Imu", header(seconds), turn, unknown, spin, unknown, force, unknown)


def trajectory(seconds, angles):
    rest = [np.zeros(0)] * 3
    point = new(
        "trajectory_msgs/JointTrajectoryPoint", angles, *rest, new("builtin_interfaces/Duration", 1, 0)
    )
    return new("trajectory_msgs/JointTrajectory", header(seconds), NAMES, [point])


@pytest.fixture
def record(tmp_path):
    def write(topics, hold=1.5, storage=StoragePlugin.SQLITE3, sag=0.0):
        """`topics` maps a name to a function of the time, the joints' angles, the tilt and the goal."""
        rng, visits = np.random.default_rng(0), [0, 1, 0, 2, 0, 3, 0]
        knots = np.cumsum([0.7, hold] * len(visits))
        times = np.arange(knots[0], knots[-1], 0.04)
        held = np.hstack([POSES - sag, TILTS])[np.repeat(visits, 2)]
        readings = np.column_stack([np.interp(times, knots, column) for column in held.T])
        readings += rng.normal(0, np.radians(0.15), readings.shape)
        goals = POSES[np.array(visits)[np.searchsorted(knots[1::2], times)]]
        with Writer(tmp_path / "bag", version=9, storage_plugin=storage) as bag:
            for topic, make in topics.items():
                rows = zip(times, readings[:, :3], readings[:, 3:], goals, strict=True)
                messages = [make(*row) for row in rows]
                kind = messages[0].__msgtype__
                connection = bag.add_connection(topic, kind, typestore=STORE)
                for seconds, message in zip(times, messages, strict=True):
                    bag.write(connection, int((1.7e9 + seconds) * 1e9), STORE.serialize_cdr(message, kind))
        return tmp_path / "bag"

    return write


JOINTS = {"/joint_states": lambda t, joints, *_: joint_state(t, joints)}
TILT = {"/tilt": lambda t, _, angles, __: tilt(t, angles)}
RECORDINGS = {
    "tilt": JOINTS | TILT,
    "orientation": JOINTS | {"/imu/data": lambda t, _, angles, __: imu(t, angles)},
    "accelerometer": JOINTS | {"/bot/imu": lambda t, _, angles, __: imu(t, angles, fused=False)},
    "another order": TILT | {"/bot/joint_states": lambda t, joints, *_: joint_state(t, joints, (2, 0, 1))},
    "two clocks": JOINTS | {"/tilt": lambda t, _, angles, __: tilt(t + 100, angles)},
    "no stamps": TILT | {"/joint_states": lambda _, joints, *__: joint_state(0, joints)},
    "glitches": TILT | {"/joint_states": lambda t, joints, *_: joint_state(t, joints + (t % 0.52 < 0.04))},
}


def assert_found(trials, commands_within=0.2):
    trials = sorted(trials, key=lambda trial: np.abs(trial.command).max() > 0.1)  # flat first
    np.testing.assert_allclose([t.command for t in trials], POSES, atol=np.radians(commands_within))
    np.testing.assert_allclose([t.tilt for t in trials], TILTS, atol=np.radians(0.2))


@pytest.mark.parametrize("kind", RECORDINGS)
def test_each_held_pose_is_found_once(record, kind):
    assert_found(read_trials(record(RECORDINGS[kind]), 3))


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_bag_is_read_by_its_folder_or_any_of_its_files(record, storage):
    bag = record(JOINTS | TILT, storage=storage)
    for path in (bag, *bag.iterdir()):
        assert_found(read_trials(path))


def test_fit_takes_a_bag_and_logs_its_poses(record, tmp_path):
    parts, run = tmp_path / "parts.yaml", tmp_path / "run"
    box = "{size: [0.1, 0.05, 0.03], mass: 0.2}"
    parts.write_text(f"trunk: {box}\nparts: [{box}, {box}, {box}]")
    code = main(["fit", str(record(JOINTS | TILT)), "--parts", str(parts), "--out", str(run)])
    assert code in (0, 3)  # four poses need not settle a body
    assert_found(read_trials(run))


def test_recorded_commands_are_used_where_the_joints_sag(record):
    goals = {"/joint_trajectory": lambda t, _, __, goal: trajectory(t, goal)}
    assert_found(read_trials(record(JOINTS | TILT | goals, sag=0.05)), commands_within=1e-9)


@pytest.mark.parametrize(
    ("topics", "message"),
    [
        (JOINTS, "has no tilt or sensor_msgs/Imu topic"),
        (TILT, "has no sensor_msgs/JointState topic"),
        (JOINTS | TILT | {"/other/tilt": TILT["/tilt"]}, "could each be the robot's"),
        (TILT | {"/joint_states": lambda t, joints, *_: joint_state(t, np.degrees(joints))}, "like degrees"),
        (TILT | {"/joint_states": lambda t, joints, *_: joint_state(t, joints * np.nan)}, "never has a"),
        (JOINTS | {"/tilt": lambda t, _, angles, __: tilt(t, np.degrees(angles))}, "like degrees"),
        (JOINTS | {"/imu": lambda t, *_: imu(t, (3.1, 0), fused=False)}, "does not point up"),
    ],
)
def test_a_bag_that_cannot_be_used_is_refused_with_the_cause(record, topics, message):
    with pytest.raises(BadInput, match=message):
        read_trials(record(topics))


def test_a_robot_that_never_stands_still(record):
    with pytest.raises(BadInput, match="has no held pose"):
        read_trials(record(JOINTS | TILT, hold=0.1))


def test_the_wrong_robot_too_many_readings_and_a_cut_file(record, monkeypatch):
    bag = record(JOINTS | TILT)
    with pytest.raises(BadInput, match="has 3 joints, but the robot has 8 parts"):
        read_trials(bag, 8)
    monkeypatch.setattr(bag_file, "MAX_MESSAGES", 100)
    with pytest.raises(BadInput, match="limit of 100 readings"):
        read_trials(bag)
    (bag / "bag.db3").write_bytes((bag / "bag.db3").read_bytes()[:5000])
    with pytest.raises(BadInput, match="cannot be read as a bag"):
        read_trials(bag)
