"""What the damage story asks of `sim_driver` beyond being a robot. None of it reaches a model."""

import time

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from std_srvs.srv import Trigger

from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import SelfModelError

PATIENCE = 30.0  # s


class SimStage:
    def __init__(self, node: Node) -> None:
        self._pose: PoseStamped | None = None
        self._lose_leg = node.create_client(Trigger, "lose_leg")
        node.create_subscription(PoseStamped, "true_pose", self._pose_callback, 1)

    def lose_leg(self) -> None:
        if self._lose_leg.wait_for_service(PATIENCE):
            answer = self._lose_leg.call(Trigger.Request(), timeout_sec=PATIENCE)
            if answer is not None and answer.success:
                return
        raise SelfModelError("sim_driver did not answer `lose_leg`; check that it runs")

    def where(self) -> tuple[Array, Array]:
        """The trunk's place and rotation on the floor."""
        end = time.monotonic() + PATIENCE
        while self._pose is None:
            if time.monotonic() > end:
                raise SelfModelError("no `true_pose` arrives; check that sim_driver runs")
            time.sleep(0.05)
        at, turn = self._pose.pose.position, self._pose.pose.orientation
        return np.array([at.x, at.y, at.z]), Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()

    def _pose_callback(self, message: PoseStamped) -> None:
        self._pose = message
