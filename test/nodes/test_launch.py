"""The launch files under ROS 2's own `launch`."""

import signal
import sys
from importlib.util import find_spec

import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.robots.config import config_to_yaml
from selfmodel_ros.robots.emulation.emulator import Emulator
from selfmodel_ros.share import share_folder

# Not `launch`: the checkout's own folder of that name can be imported too.
pytestmark = pytest.mark.skipif(find_spec("launch_ros") is None, reason="ROS 2's launch is not installed")


@pytest.fixture
def ros2_launch(graph):
    """Where the package was not built with colcon, an index of its own lets `launch_ros` find the nodes."""
    prefix = graph.folder / "prefix"
    index, programs = prefix / "share/ament_index/resource_index/packages", prefix / "lib/selfmodel_ros"
    for folder in (index, programs):
        folder.mkdir(parents=True)
    (index / "selfmodel_ros").touch()
    for node in ("sim_driver", "motor_driver", "imu", "exploration", "estimation"):
        (programs / node).write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -m selfmodel_ros.nodes.{node} "$@"\n'
        )
        (programs / node).chmod(0o755)
    graph.environment["AMENT_PREFIX_PATH"] += f":{prefix}"
    return lambda name, line: graph.start(
        "ros2", "launch", share_folder() / "launch" / f"{name}.launch.py", *line.split()
    )


def test_the_simulated_robot_finds_its_body(ros2_launch, tmp_path):
    assert ros2_launch("sim", "robot:=snake mode:=identify exit_when_done:=true out:=123").finish() == 0
    assert load_body(tmp_path / "123" / "model.urdf").structure == load_body("snake").structure


@pytest.mark.parametrize(
    ("line", "cause"),
    [("exit_when_done:=true estimation:=false timeout:=1", "did not finish"), ("confrim:=true", "confirm")],
)
def test_a_failure_reaches_the_exit_code(ros2_launch, line, cause):
    launch = ros2_launch("sim", line)
    assert launch.finish() == 1
    assert cause in launch.log


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])  # `launch` passes on only the first
def test_the_physical_robot_waits_for_start_and_is_left_without_torque(ros2_launch, graph, tmp_path, ending):
    with Emulator(load_body("snake"), speed=2) as robot:
        (tmp_path / "robot.yaml").write_text(config_to_yaml(robot.config("snake")))
        launch = ros2_launch("physical", "config:=robot.yaml namespace:=one out:=run")
        graph.until(lambda: "ros2 service call /one/start" in launch.log, alive=[launch])
        assert not any(servo["torque"] for servo in robot.servos)
        assert graph.call("/one/start").success
        graph.until((tmp_path / "run" / "trials.csv").exists, alive=[launch])
        launch.finish(ending)
        graph.until(lambda: graph.probe.get_node_names() == ["probe"])
        assert not any(servo["torque"] for servo in robot.servos)
