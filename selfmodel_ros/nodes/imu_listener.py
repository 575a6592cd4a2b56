"""An Imu topic as a sensor, for the commands that otherwise run without ROS."""

import os
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Imu

from selfmodel_ros.body.parts import Array
from selfmodel_ros.nodes.imu_messages import force_and_turn
from selfmodel_ros.robots.imu.sensor import ImuError

DISCOVERY_SECONDS = 10.0
QUEUE = qos_profile_sensor_data.depth


class ImuListener:
    def __init__(self, topic: str) -> None:
        self._topic, self._context = topic, rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f"imu_listener_{os.getpid()}", context=self._context)
        self._messages: list[Imu] = []
        self._node.create_subscription(Imu, topic, self._messages.append, qos_profile_sensor_data)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        end = time.monotonic() + DISCOVERY_SECONDS
        while not self._messages and time.monotonic() < end:
            self._executor.spin_once(timeout_sec=0.1)

    def read(self) -> tuple[Array, Array]:
        """The newest message. None is given twice, so a dead source cannot pass for a still one."""
        for _ in range(QUEUE):
            self._executor.spin_once(timeout_sec=0)
        if not self._messages:
            raise ImuError(f"nothing arrives on {self._topic}; start its driver")
        reading = force_and_turn(self._messages[-1])
        self._messages.clear()
        return reading

    def close(self) -> None:
        self._node.destroy_node()
        self._context.shutdown()
