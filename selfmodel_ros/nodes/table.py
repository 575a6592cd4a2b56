"""The processes of each launch, free of ROS. The launch files and `selfmodel up` only translate this."""

import json
import os
import re
import socket
import sys
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.errors import BadInput
from selfmodel_ros.nodes.arguments import AUTOSTART, EXPLORATION, parse_arguments
from selfmodel_ros.nodes.run_request import REMEMBERED, RunRequest
from selfmodel_ros.robots.config import default_config_path
from selfmodel_ros.runs.folder import RUN, RunFolder, in_full, unused_path
from selfmodel_ros.runs.story import usual_loss
from selfmodel_ros.share import share_folder

PACKAGE = "selfmodel_ros"
LAST_WORD = "exploration"  # the node whose exit ends a run
SHUTDOWN_SECONDS = 20.0  # a driver needs a few to lower the robot; only then is it killed
MOST_RESTARTS = 3  # of one node; a node that dies more often has a cause that a restart does not cure
# Put before each command: however the launcher dies, no node goes on moving the robot.
TETHER = ("setpriv", "--pdeathsig", "TERM") if sys.platform == "linux" else ()
NO_BODY_YET = '<robot name="unknown"><link name="base_link"/></robot>'


@dataclass(frozen=True)
class Process:
    executable: str
    parameters: dict[str, Any] = field(default_factory=dict)
    package: str = PACKAGE
    words: tuple[str, ...] = ()  # its own command line
    remappings: tuple[str, ...] = ()

    @property
    def essential(self) -> bool:
        """The launch ends when such a process does; closing a viewer ends nothing."""
        return self.package == PACKAGE

    def ros_arguments(self) -> list[str]:
        # ROS reads each value as YAML. As JSON, a folder called 123 or `no` stays a text.
        values = [
            f"{name}:={json.dumps(value, ensure_ascii=False)}" for name, value in self.parameters.items()
        ]
        pairs = [("-p", value) for value in values] + [("-r", rule) for rule in self.remappings]
        return [word for pair in pairs for word in pair]


class Graph:
    """A launch with its arguments. Making one refuses bad arguments before anything has started."""

    def __init__(self, launch: str, given: Mapping[str, str]) -> None:
        self._launch, values = launch, parse_arguments(launch, given)
        self._values = values
        self.namespace = "/" + values["namespace"].strip("/")
        if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", self.namespace, re.ASCII):
            raise BadInput(f"namespace:={values['namespace']} cannot be used; give a name such as robot_1")
        self.exit_when_done = values.get("exit_when_done", False)
        self.timeout = values["timeout"] if self.exit_when_done else 0.0  # s; 0 for none
        self._restarts: Counter[str] = Counter()
        self.processes = []
        if launch != "estimation":
            self._choose_folder(given)
            self.processes += self._simulator(given) if launch == "sim" else self._hardware()
            names = [each.name for each in (*EXPLORATION, AUTOSTART) if each.name in values]
            parameters = {name: values[name] for name in names}
            request = RunRequest({each.name: each.default for each in EXPLORATION} | parameters)
            if launch == "sim" and len(request.parts) != len(self._truth):
                raise BadInput(
                    f"{values['parts']}: has {len(request.parts)} parts, but {values['robot']} has"
                    f" {len(self._truth)}; give its own"
                )
            self.processes.append(Process(LAST_WORD, parameters))
        if values.get("estimation", True):
            self.processes.append(Process("estimation"))
        self.processes += self._viewers()

    def claim(self, outer_namespace: str = "") -> None:
        """Refuse a second robot under the same names on this computer: each would obey the other's nodes."""
        if self._launch == "estimation" or sys.platform != "linux":
            return
        names = f"{os.environ.get('ROS_DOMAIN_ID') or 0}:{outer_namespace.rstrip('/')}{self.namespace}"
        self._claim = socket.socket(socket.AF_UNIX)  # an abstract name goes with its process, even if killed
        try:
            self._claim.bind(f"\0{PACKAGE}:{zlib.crc32(names.encode())}")
        except OSError:
            raise BadInput(
                "another robot is up in this namespace and ROS domain; end it, or give namespace:=NAME"
            ) from None

    def successor(self, process: Process, exit_code: int) -> Process | None:
        """What to start in place of a node that was killed. With exit_when_done, a dead node is a failure."""
        self._restarts[process.executable] += 1
        if exit_code >= 0 or self.exit_when_done or self._restarts[process.executable] > MOST_RESTARTS:
            return None
        if process.executable != LAST_WORD:
            return process
        again: dict[str, Any] = {"out": self._folder, "resume": self._folder}
        if self._launch == "physical":
            again["autostart"] = False
        return replace(process, parameters=process.parameters | again)

    def failure(self, executable: str, exit_code: int) -> str:
        """Why the launch has failed, now that an essential process has ended; empty if it has not."""
        if exit_code < 0:
            return f"{executable} was killed by signal {-exit_code}"
        if exit_code:
            return f"{executable} ended with exit code {exit_code}"
        if not (executable == LAST_WORD and self.exit_when_done):
            return f"{executable} ended before the run did"
        return self._wrong_body() if self._launch == "sim" else ""

    @property
    def timeout_text(self) -> str:
        return f"the run did not finish within timeout:={self.timeout:g} seconds"

    def _choose_folder(self, given: Mapping[str, str]) -> None:
        values = self._values
        for name in {"out", "resume", "model", "gait", "config", "robot", "parts"} & values.keys():
            if values[name].startswith("~"):  # a shell leaves the ~ in name:=~/path alone
                values[name] = str(Path(values[name]).expanduser())
        if values["resume"] and RunFolder(values["resume"]).has(RUN):
            stored = RunFolder(values["resume"]).settings
            restored = ({"seed", "robot", *REMEMBERED} & values.keys()) - given.keys()
            values.update({name: stored[name] for name in restored if stored.get(name) is not None})
            if "robot" in given and stored.get("robot") not in (None, in_full(values["robot"])):
                raise BadInput(f"{values['resume']}: the run's robot is {stored['robot']}; leave out robot:=")
        elif not values["resume"]:
            values["out"] = values["out"] or str(unused_path(self._launch))
        self._folder = values["resume"] or values["out"]

    def _simulator(self, given: Mapping[str, str]) -> list[Process]:
        values = self._values
        self._truth = load_body(values["robot"])
        values["lose"] = values["lose"] or usual_loss(self._truth)
        damaged(self._truth, f"{values['lose']}:lost", *filter(None, values["damage"].split(",")))
        if 0 < values["speed"] < 1:
            raise BadInput(f"speed:={values['speed']:g} is slower than real time; give 1 or more, or 0")
        if self.exit_when_done and "speed" not in given:
            values["speed"] = 0.0
        parameters = {name: values[name] for name in ("robot", "seed", "speed", "lose", "damage")}
        return [Process("sim_driver", parameters), Process("imu")]

    def _hardware(self) -> list[Process]:
        values = self._values
        config = values["config"] = values["config"] or str(default_config_path())
        return [
            Process("motor_driver", {"config": config, "port": values["port"]}),
            Process("imu", {"config": config}),
        ]

    def _viewers(self) -> list[Process]:
        config = share_folder() / "config"
        viewers = {
            "rviz": Process("rviz2", package="rviz2", words=("-d", str(config / "selfmodel.rviz"))),
            "rqt": Process(
                "rqt_gui",
                package="rqt_gui",
                words=("--perspective-file", str(config / "selfmodel.perspective")),
            ),
            "tf": Process(
                "robot_state_publisher",
                {"robot_description": NO_BODY_YET},  # `estimation` replaces it
                package="robot_state_publisher",
                remappings=("robot_description:=~/robot_description",),
            ),
        }
        return [process for name, process in viewers.items() if self._values[name]]

    def _wrong_body(self) -> str:
        """Only the launcher compares with the truth, and only after the nodes that think are done."""
        folder = Path(self._folder)
        if self._values["mode"] == "diagnose":  # its model may differ from the robot on purpose
            return ""
        found = load_body(folder).structure
        if wrong := [at + 1 for at, place in enumerate(self._truth.structure) if place != found[at]]:
            return f"the body is wrong: parts {wrong} are not where the simulated robot has them"
        if self._values["mode"] == "story":
            lost = load_body(folder / "model_diagnosed.json").lost
            if lost != set(self._truth.branch(self._values["lose"])):
                return (
                    f"the diagnosis is wrong: the robot lost part {self._values['lose']}, not {sorted(lost)}"
                )
        return ""
