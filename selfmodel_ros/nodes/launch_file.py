"""The table of the graph, translated for `ros2 launch`."""

import difflib
from functools import partial
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.nodes.arguments import LAUNCHES
from selfmodel_ros.nodes.table import SHUTDOWN_SECONDS, TETHER, Graph, Process


def launch_description(launch: str) -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(
            each.name,
            default_value=each.default_text,
            description=each.help,
            choices=list(each.choices) or None,
        )
        for each in LAUNCHES[launch].values()
    ]
    # The first function runs while it can still tell a given argument from a default.
    given: dict[str, str] = {}
    return LaunchDescription(
        [
            OpaqueFunction(function=_note_given, args=[launch, given]),
            *declarations,
            OpaqueFunction(function=_actions, args=[launch, given]),
        ]
    )


def _note_given(context: LaunchContext, launch: str, given: dict[str, str]) -> None:
    """`ros2 launch` ignores unknown arguments, as they may be an including file's.

    Near misses are kept, to be refused: a robot must not move because of confrim:=true.
    """
    table, typed = LAUNCHES[launch], {word.partition(":=")[0] for word in context.argv}
    for name, value in context.launch_configurations.items():
        if name in table or (name in typed and difflib.get_close_matches(name, table, cutoff=0.8)):
            given[name] = value


def _actions(context: LaunchContext, launch: str, given: dict[str, str]) -> list[Any]:
    graph = Graph(launch, given)
    graph.claim(context.launch_configurations.get("ros_namespace", ""))
    actions: list[Any] = [_node(graph, process) for process in graph.processes]
    if graph.timeout:
        actions.append(TimerAction(period=graph.timeout, actions=[_failing(graph.timeout_text)]))
    return actions


def _node(graph: Graph, process: Process, namespace: str = "") -> Node:
    return Node(
        package=process.package,
        executable=process.executable,
        exec_name=process.executable,  # or the log would name it after its prefix
        # It is relative, so that an including file may push its own.
        namespace=namespace or graph.namespace.lstrip("/") or None,
        arguments=list(process.words),
        ros_arguments=process.ros_arguments() or None,
        prefix=[" ".join(TETHER), " ", LaunchConfiguration("launch-prefix", default="")],
        output="screen",
        sigterm_timeout=str(SHUTDOWN_SECONDS),
        on_exit=partial(_ended, graph, process) if process.essential else None,
    )


def _ended(graph: Graph, process: Process, event: Any, context: LaunchContext) -> list[Any]:
    if context.is_shutdown:
        return []
    if successor := graph.successor(process, event.returncode):
        namespace = event.action.expanded_node_namespace  # what an including file pushed is gone by now
        return [_node(graph, successor, namespace if namespace.startswith("/") else "")]
    failure = graph.failure(process.executable, event.returncode)
    return [_failing(failure) if failure else Shutdown(reason="the run is done")]


def _failing(reason: str) -> OpaqueFunction:
    """Only an exception makes `ros2 launch` exit non-zero. It still shuts the nodes down in order."""

    def fail(_: LaunchContext) -> None:
        raise SelfModelError(reason)

    return OpaqueFunction(function=fail)
