"""What every node shares: parameters, /diagnostics, and a shutdown that no signal cuts short."""

import signal
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import rclpy
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from selfmodel_ros.errors import DONE, FAILED, BadInput, SelfModelError
from selfmodel_ros.robots.driver import SIGNALS

OK, WARN, ERROR, STALE = (
    DiagnosticStatus.OK,
    DiagnosticStatus.WARN,
    DiagnosticStatus.ERROR,
    DiagnosticStatus.STALE,
)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # and reliable

Value = TypeVar("Value", str, bool, int, float)


class ShellNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.exit_code: int | None = None
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_timer(1.0, self.publish_diagnostics)

    def parameter(self, name: str, default: Value, description: str = "") -> Value:
        """Declare and read a parameter. `speed:=2` and `speed:=2.0` mean the same."""
        descriptor = ParameterDescriptor(description=description, dynamic_typing=True, read_only=True)
        value, kind = self.declare_parameter(name, default, descriptor).value, type(default)
        if kind is str or type(value) is kind or (kind is float and type(value) is int):
            return kind(value)
        raise BadInput(f"parameter {name} is {value!r}; give a value like {str(default).lower()}")

    def status(
        self, part: str, level: bytes, message: str, values: Mapping[str, Any] | None = None
    ) -> DiagnosticStatus:
        pairs = [KeyValue(key=key, value=str(value)) for key, value in (values or {}).items()]
        name = f"{self.get_fully_qualified_name().lstrip('/')}: {part}"
        return DiagnosticStatus(level=level, name=name, message=message, hardware_id=part, values=pairs)

    def diagnose(self) -> list[DiagnosticStatus]:
        """Asked once a second."""
        return []

    def publish_diagnostics(self) -> None:
        message = DiagnosticArray(status=self.diagnose())
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)

    def finish(self, exit_code: int = DONE) -> None:
        """End the process; any thread may call this."""
        self.exit_code = exit_code

    def close(self) -> None:
        """Runs however the node ends. It may still publish, but no callback runs any more."""


def run_node(make: Callable[[], ShellNode]) -> int:
    """Spin a node until a signal, `finish` or an error, and return the exit code."""
    signals: list[int] = []
    for number in SIGNALS:  # only noted, so that neither a packet nor the lowering is ever interrupted
        signal.signal(number, lambda number, _: signals.append(number))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make()
        try:
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            while not signals and node.exit_code is None:
                executor.spin_once(timeout_sec=0.1)
        finally:
            node.close()
            node.destroy_node()
        return node.exit_code or DONE
    except (SelfModelError, OSError) as error:
        rclpy.logging.get_logger("selfmodel").fatal(str(error))
        return getattr(error, "exit_code", FAILED)
    finally:
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # Python restores the fatal defaults as it exits
        rclpy.try_shutdown()


def to_stamp(seconds: float, kind: type = Time) -> Any:
    """Seconds as a Time or Duration message."""
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return kind(sec=whole, nanosec=nanoseconds)


def to_seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9
