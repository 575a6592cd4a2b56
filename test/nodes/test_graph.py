"""The simulated robot's nodes, as separate processes."""

import json
import os
import re
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.samples import renumbered
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.cli.main import main
from selfmodel_ros.runs.folder import RunFolder

pytest.importorskip("rclpy", reason="ROS 2's rclpy is not installed")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import Image
from std_msgs.msg import Float64, String
from visualization_msgs.msg import MarkerArray

from selfmodel_ros.nodes.driver_state import DiagnosticStatus, DriverState
from selfmodel_ros.nodes.shell import LATCHED

ROOT = Path(__file__).parents[2]
NODES = ("sim_driver", "imu", "exploration", "estimation")


@pytest.fixture
def run(tmp_path):
    return RunFolder(tmp_path / "run")


def test_the_demo_tells_the_whole_story(graph, run):
    alarms = graph.listen(DiagnosticArray, "/diagnostics", 100)
    assert graph.up("sim", exit_when_done=True, out=run.path, effort=0.1, timeout=0).finish() == 0
    assert load_body(run.path / "model.urdf").structure == load_body("starfish").structure
    findings = run.read_json("diagnosis.json")["findings"]
    assert [(found["part"], found["kind"]) for found in findings] == [(5, "lost")]
    metres = {walk["stage"]: walk["metres"] for walk in run.read_json("story.json")["walks"]}
    assert min(metres["intact"], metres["recovered"]) > 0.2
    levels = {each.level for message in alarms for each in message.status if each.name == "exploration: body"}
    assert DiagnosticStatus.ERROR in levels
    assert "Gait after damage" in (run.path / "report.html").read_text(encoding="utf-8")


def test_nodes_start_in_any_order_and_restarts_lose_no_trial(graph, run):
    settings = {
        "exploration": {"parts": "snake", "actions": 7, "out": run.path, "resume": run.path},
        "sim_driver": {"robot": "snake", "speed": 0.0},
    }
    settings["exploration"]["exit_when_done"] = True
    nodes = {name: graph.node(name, **settings.get(name, {})) for name in ("exploration", "imu")}
    graph.until(lambda: "exploration" in graph.probe.get_node_names())
    nodes["sim_driver"] = graph.node("sim_driver", **settings["sim_driver"])
    graph.until(lambda: run.has("run.json"), alive=nodes.values())
    nodes["estimation"] = graph.node("estimation")

    logs = []
    for name in ("estimation", "exploration", "sim_driver"):
        graph.until(lambda: len(run.trials()) > len(logs[-1] if logs else ()), alive=nodes.values())
        nodes[name].finish(signal.SIGKILL)
        logs.append(run.trials())
        nodes[name] = graph.node(name, **settings.get(name, {}))
    assert nodes["exploration"].finish() == 0
    final = run.trials()
    assert len(final) == len({trial.command for trial in final}) == 7
    assert all(final[: len(log)] == log for log in logs)
    assert run.read_json("model.json")["parents"] == load_body("snake").parents


def test_a_launch_can_be_inspected_and_outlives_a_killed_node(graph, run):
    launch = graph.up("sim", robot="snake", model="snake", mode="identify", namespace="one", out=run.path)
    kinds = {"robot_description": String, "markers": MarkerArray, "confidence": Float64, "trials": String}
    heard = {topic: graph.listen(kind, f"/one/{topic}", LATCHED) for topic, kind in kinds.items()}
    images, reports = graph.listen(Image, "/one/models_image"), graph.listen(DiagnosticArray, "/diagnostics")
    graph.until(lambda: images and all(heard.values()) and "Finished" in launch.log, alive=[launch])
    assert heard["robot_description"][-1].data == (run.path / "model.urdf").read_text()
    assert json.loads(heard["trials"][-1].data)["run"] == run.settings["id"]
    assert sum(marker.ns == "best" for marker in heard["markers"][-1].markers) == 5
    assert heard["confidence"][-1].data == 1.0
    assert len(images[0].data) == 3 * images[0].width * images[0].height
    assert len(set(images[0].data)) > 10
    graph.until(
        lambda: (
            {each.name.split(":")[0] for report in reports for each in report.status}
            == {f"one/{name}" for name in NODES}
        )
    )

    # The docs' table, the rqt perspective and the RViz configuration must keep up with the nodes.
    names = graph.probe.get_topic_names_and_types() + graph.probe.get_service_names_and_types()
    offered = {name.removeprefix("/one/") for name, _ in names if name.startswith("/one/")}
    offered = {name for name in offered if name.split("/")[0] not in (*NODES, "robot_state_publisher")} | {
        "imu/data",
        "imu/data_raw",
    }
    page = (ROOT / "docs" / "ros.md").read_text(encoding="utf-8")
    assert {name for name in offered if f"| `{name}` |" not in page} == set()
    viewed = re.findall(r"'/(\w+)", (ROOT / "config" / "selfmodel.perspective").read_text())
    viewed += re.findall(r"Value: (\w+)", (ROOT / "config" / "selfmodel.rviz").read_text())
    assert set() < set(viewed) <= offered

    os.kill(launch.nodes()["exploration"], signal.SIGKILL)
    graph.until(lambda: launch.log.count("Finished") == 2, alive=[launch])
    processes = launch.nodes().values()
    assert launch.finish(signal.SIGINT) == 0
    assert not any(Path(f"/proc/{process}").exists() for process in processes)


def test_ci_fails_on_a_dead_node(graph):
    launch = graph.up("sim", robot="snake", exit_when_done=True, autostart=False)
    os.kill(graph.until(lambda: launch.nodes().get("imu"), alive=[launch]), signal.SIGKILL)
    assert launch.finish() == 1
    assert "imu was killed" in launch.log


def test_ci_fails_on_a_time_out(graph):
    launch = graph.up("sim", robot="snake", exit_when_done=True, estimation=False, timeout=1)
    assert launch.finish() == 1
    assert "did not finish within timeout:=1" in launch.log


def test_ci_fails_on_a_wrong_body(graph, tmp_path):
    snake = load_body("snake")
    (tmp_path / "wrong.urdf").write_text(to_urdf(replace(renumbered(snake, [2, 1, 3, 4]), parts=snake.parts)))
    launch = graph.up("sim", robot="snake", model="wrong.urdf", mode="identify", exit_when_done=True)
    assert launch.finish() == 1
    assert "the body is wrong" in launch.log


def test_the_robot_follows_cmd_vel_and_stops_without_it(graph, tmp_path):
    poses, states = (
        graph.listen(PoseStamped, "true_pose"),
        graph.listen(DiagnosticStatus, "driver_state", LATCHED),
    )
    assert (
        main(["gait", "--model=starfish", "--direction=backward", "--effort=0.1", f"--out={tmp_path}/g"]) == 0
    )
    launch = graph.up("sim", model="starfish", gait="g", mode="walk", estimation=False)
    graph.until(lambda: "Ready to follow /cmd_vel" in launch.log and poses, alive=[launch])
    start, keyboard, backward = poses[-1].pose.position.x, graph.publisher(Twist, "cmd_vel"), Twist()
    backward.linear.x = -0.5

    def hold_the_key():
        keyboard.publish(backward)
        return poses[-1].pose.position.x < start - 0.15

    graph.until(hold_the_key, alive=[launch])
    graph.until(lambda: not DriverState.from_message(states[-1]).moving, alive=[launch])
    seen = len(poses)
    graph.until(lambda: len(poses) > seen + 10, alive=[launch])
    assert poses[-1].pose.position.x == pytest.approx(poses[-5].pose.position.x, abs=0.002)
    assert "Noticed" not in launch.log


def test_the_diagnosis_mode_names_the_fault(graph, run):
    launch = graph.up(
        "sim", model="starfish", mode="diagnose", damage="2:reversed", exit_when_done=True, out=run.path
    )
    assert launch.finish() == 0
    findings = run.read_json("diagnosis.json")["findings"]
    assert [(found["part"], found["kind"]) for found in findings] == [(2, "reversed")]


def test_the_robot_plays(graph, run):
    poses = graph.listen(PoseStamped, "true_pose")
    launch = graph.up(
        "sim", model="starfish", mode="play", seconds=8, estimation=False, exit_when_done=True, out=run.path
    )
    assert launch.finish() == 0
    assert run.read_json("play.json")["seconds"] == pytest.approx(8, abs=0.5)
    heights = [message.pose.position.z for message in poses]
    assert max(heights) - min(heights) > 0.005
