"""`selfmodel up`: a launch file's nodes as separate processes, where `ros2 launch` is not installed."""

import argparse
import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING

from selfmodel_ros.errors import BAD_INPUT, COULD_NOT_TELL, DONE, FAILED, BadInput, SelfModelError
from selfmodel_ros.nodes.arguments import LAUNCHES

if TYPE_CHECKING:
    from selfmodel_ros.nodes.table import Graph, Process

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LOG_FORMAT = "[{name}] {message}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    launches = parser.add_subparsers(dest="launch", required=True)
    for name, table in LAUNCHES.items():
        lines = [
            f"  {f'{each.name}:={each.default_text}':22} {each.help}"
            + (f": {', '.join(each.choices)}" if each.choices else "")
            for each in table.values()
        ]
        launch = launches.add_parser(
            name,
            help=f"the nodes of {name}.launch.py",
            epilog="\n".join(["arguments, with their defaults:", *lines]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        launch.add_argument("arguments", metavar="NAME:=VALUE", nargs="*")


def require_ros() -> None:
    if find_spec("rclpy") is None:
        raise SelfModelError("rclpy is not installed; source ROS 2, or install this package's `ros` extra")


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.nodes.table import SHUTDOWN_SECONDS, Graph

    for word in args.arguments:
        if ":=" not in word:
            raise BadInput(f"{word!r} is not a launch argument; write NAME:=VALUE, as in seed:=1")
    graph = Graph(args.launch, dict(word.split(":=", 1) for word in args.arguments))
    require_ros()
    graph.claim()
    commands = [_command(process, graph.namespace) for process in graph.processes]
    signals: list[int] = []
    for number in SIGNALS:  # only noted: the driver must be left to lower the robot
        signal.signal(number, lambda number, _: signals.append(number))
    children = list(map(_start, commands))
    try:
        return _supervise(graph, children, signals)
    finally:
        for child in children:
            child.terminate()  # SIGINT would draw a traceback from a node that is still importing
        end = time.monotonic() + SHUTDOWN_SECONDS
        for child in children:
            try:
                child.wait(end - time.monotonic())
            except subprocess.TimeoutExpired:
                child.kill()


def _supervise(graph: "Graph", children: list[subprocess.Popen], signals: list[int]) -> int:
    start = time.monotonic()
    while not signals:
        for at, process in enumerate(graph.processes):
            if not process.essential or (exit_code := children[at].poll()) is None or signals:
                continue
            if not (failure := graph.failure(process.executable, exit_code)):
                return DONE
            successor = graph.successor(process, exit_code)
            print(f"selfmodel: {failure}{'; starting it again' * bool(successor)}", file=sys.stderr)
            if successor is None:
                return exit_code if exit_code in (BAD_INPUT, COULD_NOT_TELL) else FAILED
            children[at] = _start(_command(successor, graph.namespace))
        if 0 < graph.timeout < time.monotonic() - start:
            raise SelfModelError(graph.timeout_text)
        time.sleep(0.1)
    return 128 + signals[0] if graph.exit_when_done else DONE  # without it, a signal is the usual end


def _command(process: "Process", namespace: str) -> list[str]:
    program = [sys.executable, "-m", f"{process.package}.nodes.{process.executable}"]
    if not process.essential:
        from ament_index_python.packages import get_package_prefix

        try:
            program = [f"{get_package_prefix(process.package)}/lib/{process.package}/{process.executable}"]
        except (KeyError, OSError):
            raise BadInput(f"the ROS package {process.package} is not installed or not sourced") from None
    return [*program, *process.words, "--ros-args", "-r", f"__ns:={namespace}", *process.ros_arguments()]


def _start(command: list[str]) -> subprocess.Popen:
    from selfmodel_ros.nodes.table import TETHER

    environment = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": LOG_FORMAT, **os.environ}
    # In its own group, out of reach of the terminal: Ctrl-Z would freeze a driver with the robot standing.
    return subprocess.Popen([*TETHER, *command], env=environment, stdin=subprocess.DEVNULL, process_group=0)
