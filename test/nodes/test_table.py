"""The launches as data, which needs no ROS."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.cli.main import main
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.nodes.arguments import EXPLORATION, LAUNCHES
from selfmodel_ros.nodes.run_request import RunRequest
from selfmodel_ros.nodes.table import MOST_RESTARTS, Graph
from selfmodel_ros.robots.config import config_to_yaml
from selfmodel_ros.robots.emulation.emulator import Emulator
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.gait_file import gaits_to_json
from selfmodel_ros.runs.model_file import belief_to_json, certain_of


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parameters(graph):
    return {process.executable: process.parameters for process in graph.processes}


def test_the_estimator_is_told_nothing_and_may_run_elsewhere():
    assert parameters(Graph("sim", {})).keys() == {"sim_driver", "imu", "exploration", "estimation"}
    assert parameters(Graph("sim", {}))["estimation"] == {}
    assert "estimation" not in parameters(Graph("sim", {"estimation": "False"}))
    assert parameters(Graph("estimation", {})) == {"estimation": {}}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sim confrim:=true", "confirm"),
        ("sim method:=v", "default, random, base, i, ii, iii, iv"),
        ("sim seed:=-1", "from 0"),
        ("sim seed:=99999999999999999999", "from 0 to"),
        ("sim speed:=0.5", "real time"),
        (f"sim out:={os.devnull}/run", "not a writable folder"),
        ("sim seed=1", "NAME:=VALUE"),
        ("sim actions:=few", "whole number"),
        ("sim timeout:=nan", "finite"),
        ("sim effort:=0", "effort"),
        ("sim namespace:=my-robot", "robot_1"),
        ("sim lose:=9", "no part '9'"),
        ("sim damage:=5:bent", "PART:KIND"),
        ("sim robot:=absent.urdf", "absent.urdf"),
        ("sim parts:=snake", "4 parts"),
        ("sim mode:=diagnose", "model:="),
        ("sim gait:=gait.json", "model:="),
        ("sim mode:=play seconds:=0", "seconds"),
        ("sim resume:=absent", "nothing to resume"),
        ("sim out:=..", "not a new or empty folder"),
        ("physical mode:=story", "choose one of"),
        ("physical config:=absent.yaml", "absent.yaml"),
    ],
)
def test_a_bad_argument_is_refused_before_any_node_starts(line, cause, capsys):
    assert main(["up", *line.split()]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not any(Path().iterdir())


def test_a_killed_node_is_started_again_but_not_for_ever():
    graph = Graph("sim", {"out": "run"})
    node = next(process for process in graph.processes if process.executable == "exploration")
    successors = [graph.successor(node, -9) for _ in range(MOST_RESTARTS + 1)]
    assert successors[0].parameters == node.parameters | {"resume": "run"}
    assert successors[-1] is None
    assert Graph("sim", {}).successor(node, 2) is None
    assert Graph("sim", {"exit_when_done": "true"}).successor(node, -9) is None


def test_two_robots_cannot_share_their_names():
    given = {"namespace": f"robot_{os.getpid()}"}
    first = Graph("sim", given)
    first.claim()
    with pytest.raises(BadInput, match="another robot"):
        Graph("sim", given).claim()
    Graph("sim", given).claim("/upstairs")
    Graph("estimation", given).claim()


def test_the_docs_list_every_argument():
    page = (Path(__file__).parents[2] / "docs" / "ros.md").read_text(encoding="utf-8")
    section = page.partition("## Launch arguments")[2].partition("\n## ")[0]
    listed = {
        name for cell in re.findall(r"^\| (.*?) \|", section, re.M) for name in re.findall("`(.*?)`", cell)
    }
    assert listed == {name for table in LAUNCHES.values() for name in table}


def test_an_older_gait_moves_the_same_shafts_after_a_servo_is_recalibrated(tmp_path):
    snake, poses = load_body("snake"), np.array([[0.1, 0.2, 0.3, 0.4], [-0.1, 0.0, 0.1, 0.2]])
    with Emulator(snake) as robot:
        before = robot.config("snake")
    first = replace(before.servos[0], direction=-before.servos[0].direction)
    Path("robot.yaml").write_text(config_to_yaml(replace(before, servos=(first, *before.servos[1:]))))
    old = RunFolder.create("old", "gait", snake.part_set(), calibration=before.calibration)
    old.write_json("model.json", belief_to_json(certain_of(snake)))
    gaits = gaits_to_json([Gait(poses, 0.5, "forward", body_hash(snake))])
    old.write_json("gait.json", {**gaits, "calibration": before.calibration})

    given = {"config": "robot.yaml", "model": "old", "gait": "old"}
    new = RunRequest({each.name: each.default for each in EXPLORATION} | given).open_folder()
    assert np.allclose(new.read_json("gait.json")["poses"], poses * [-1, 1, 1, 1], atol=1e-3)
