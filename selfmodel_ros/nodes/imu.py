"""The `imu` node: the trunk's tilt, from a chip or an Imu topic. It falls silent when its source does."""

import math
import sys
import time

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Vector3, Vector3Stamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu

from selfmodel_ros.body.parts import Array
from selfmodel_ros.nodes.imu_messages import force_and_turn, imu_message
from selfmodel_ros.nodes.shell import ERROR, OK, WARN, ShellNode, run_node, to_seconds
from selfmodel_ros.robots.config import ImuConfig, load_config
from selfmodel_ros.robots.imu.chips import CHIPS
from selfmodel_ros.robots.imu.fusion import TiltFilter
from selfmodel_ros.robots.imu.sensor import ImuError, Sensor
from selfmodel_ros.robots.physical import PERIOD, robot_clock

STALE_SECONDS = 0.5


class ImuNode(ShellNode):
    def __init__(self) -> None:
        super().__init__("imu")
        path = self.parameter("config", "", "the robot's configuration; empty for a calibrated imu/data_raw")
        config = load_config(path) if path else None
        source = config.imu if config else ImuConfig(topic="imu/data_raw")
        self._calibration, self._filter = source.calibration, TiltFilter()
        self._failures, self._published = 0, -math.inf
        self._tilt = (math.nan, math.nan)
        self._sensor: Sensor | None = None
        self._tilts = self.create_publisher(Vector3Stamped, "tilt", 10)
        echo = source.topic and self.resolve_topic_name(source.topic) == self.resolve_topic_name("imu/data")
        self._data = None if echo else self.create_publisher(Imu, "imu/data", 10)
        if config and source.chip:
            self._sensor = sensor = Sensor(CHIPS[source.chip], source.bus, source.address)
            self._problem = "the chip has not been read yet"
            clock = robot_clock(config)
            self.create_timer(PERIOD, lambda: self._poll(sensor, clock()))
        else:
            self._problem = f"nothing arrives on {source.topic}; start its driver"
            self.create_subscription(Imu, source.topic, self._imu_callback, qos_profile_sensor_data)

    def diagnose(self) -> list[DiagnosticStatus]:
        roll, pitch = (round(math.degrees(angle), 2) for angle in self._tilt)
        values = {"roll (deg)": roll, "pitch (deg)": pitch, "failed readings": self._failures}
        if time.monotonic() - self._published > STALE_SECONDS:
            return [self.status("tilt", ERROR, f"stale: {self._problem}", values)]
        if self._sensor and self._sensor.warning:
            return [self.status("tilt", WARN, self._sensor.warning, values)]
        return [self.status("tilt", OK, self._sensor.model if self._sensor else "from a topic", values)]

    def close(self) -> None:
        if self._sensor:
            self._sensor.close()

    def _poll(self, sensor: Sensor, seconds: float) -> None:
        try:
            self._publish(seconds, *sensor.read())
        except ImuError as error:
            self._fail(str(error))
        if sensor.warning:
            self.get_logger().warning(sensor.warning, once=True)

    def _imu_callback(self, message: Imu) -> None:
        self._publish(to_seconds(message.header.stamp) or time.time(), *force_and_turn(message))

    def _publish(self, seconds: float, force: Array, turn: Array) -> None:
        force, turn = self._calibration.apply(force, turn)
        tilt = self._filter.update(seconds, force, turn)
        if tilt is None:
            self._fail("the readings are not those of gravity; check the sensor and its units (m/s², rad/s)")
            return
        data = imu_message(seconds, force, turn, tilt)
        roll, pitch = self._tilt = tilt.tolist()
        self._tilts.publish(Vector3Stamped(header=data.header, vector=Vector3(x=roll, y=pitch)))
        if self._data:
            self._data.publish(data)
        self._published = time.monotonic()

    def _fail(self, problem: str) -> None:
        self._failures, self._problem = self._failures + 1, problem
        if time.monotonic() - self._published > STALE_SECONDS:
            self.get_logger().error(problem, throttle_duration_sec=5.0)


def main() -> int:
    return run_node(ImuNode)


if __name__ == "__main__":
    sys.exit(main())
