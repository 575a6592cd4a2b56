"""A physical robot, emulated, moves only when its operator says so."""

import json
import os
import signal
import time

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.robots.config import config_to_yaml
from selfmodel_ros.robots.emulation.emulator import Emulator
from selfmodel_ros.runs.folder import RunFolder, to_json
from selfmodel_ros.runs.gait_file import gaits_to_json

pytest.importorskip("rclpy", reason="ROS 2's rclpy is not installed")

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import String

from selfmodel_ros.nodes.shell import LATCHED

PROMPT = "`ros2 service call /start std_srvs/srv/Trigger` or `selfmodel call /start`"


@pytest.fixture
def robot(tmp_path):
    with Emulator(load_body("snake"), speed=2) as emulator:
        (tmp_path / "robot.yaml").write_text(config_to_yaml(emulator.config("snake")))
        yield emulator


@pytest.fixture
def run(tmp_path):
    return RunFolder(tmp_path / "run")


def has_torque(robot):
    return any(servo["torque"] for servo in robot.servos)


def stays(condition):
    """For longer than the robot would need to begin moving."""
    end = time.monotonic() + 1.0
    while condition() and time.monotonic() < end:
        time.sleep(0.02)
    return condition()


def test_each_start_confirms_one_guarded_action_of_the_papers_method(robot, graph, run):
    launch = graph.up(
        "physical", config="robot.yaml", out=run.path, confirm=True, method="iii", estimation=False
    )
    graph.up("estimation")  # as if on another computer: it is given neither a file nor a parameter
    for done in range(2):
        graph.until(lambda done=done: launch.log.count(PROMPT) > done, alive=[launch])
        assert stays(lambda done=done: len(run.trials()) == done and (done or not has_torque(robot)))
        assert graph.command("call", "start").finish() == 0
    graph.until(lambda: launch.log.count(PROMPT) > 2, alive=[launch])
    assert (run.settings["guarded"], run.settings["method"]) == (True, "iii")
    assert len(run.parts) == 4
    assert launch.finish(signal.SIGINT) == 0
    assert not has_torque(robot)


def test_autostart_holds_once_and_an_interrupted_action_is_not_retried(robot, graph, run):
    launch = graph.up("physical", config="robot.yaml", out=run.path, autostart=True, actions=3)
    graph.until(lambda: run.has("under_way.json"), alive=[launch])
    os.kill(launch.nodes()["exploration"], signal.SIGKILL)
    assert PROMPT not in launch.log

    graph.until(lambda: PROMPT in launch.log, alive=[launch])
    assert graph.call("stop").success
    graph.until(lambda: not has_torque(robot), alive=[launch])
    assert stays(lambda: not has_torque(robot))
    assert graph.call("start").success
    graph.until(lambda: len(run.trials()) >= 2, alive=[launch])
    first, second = run.trials()[:2]
    assert (first.status, first.tilt) == ("interrupted", None)
    assert not np.allclose(first.command, second.command)


def test_play_waits_for_start_and_ends_with_torque_off(robot, graph, run):
    arguments = {"model": "snake", "mode": "play", "seconds": 3, "exit_when_done": True, "estimation": False}
    launch = graph.up("physical", config="robot.yaml", out=run.path, **arguments)
    graph.until(lambda: PROMPT in launch.log, alive=[launch])
    assert stays(lambda: not has_torque(robot))
    assert graph.call("start").success
    graph.until(lambda: has_torque(robot), alive=[launch])
    assert not graph.call("start").success  # kept, it would undo the next fault
    assert launch.finish() == 0
    assert run.has("play.json")
    assert not has_torque(robot)


def test_stop_withdraws_an_unused_autostart_and_no_node_outlives_the_launcher(robot, graph, run):
    arguments = {"model": "snake", "autostart": True, "estimation": False}  # so it waits for its gaits
    launch = graph.up("physical", config="robot.yaml", out=run.path, **arguments)
    states = graph.listen(DiagnosticStatus, "driver_state", LATCHED)
    questions, answers = graph.listen(String, "trials", LATCHED), graph.publisher(String, "models", LATCHED)
    graph.until(lambda: questions and json.loads(questions[-1].data)["wants"] == "gaits", alive=[launch])
    assert graph.call("stop").success
    graph.until(lambda: "was stopped" in states[-1].message and stays(lambda: not has_torque(robot)))

    gait = Gait(np.radians([[5, 0, 0, 0], [0, 0, 0, 5]]), 0.5, "forward", body_hash(load_body(run.path)))
    answers.publish(String(data=to_json({**json.loads(questions[-1].data), "gaits": gaits_to_json([gait])})))
    graph.until(lambda: PROMPT in launch.log, alive=[launch])
    assert not has_torque(robot)
    assert graph.call("start").success
    graph.until(lambda: has_torque(robot), alive=[launch])
    launch.finish(signal.SIGKILL)
    graph.until(lambda: not has_torque(robot) and graph.probe.get_node_names() == ["probe"])


def test_a_simulation_never_drives_a_physical_robot(robot, graph):
    graph.node("motor_driver", config="robot.yaml")
    node = graph.node("exploration", robot="snake")
    assert node.finish() == 2
    assert "the driver in this namespace is physical" in node.log
    assert not has_torque(robot)
