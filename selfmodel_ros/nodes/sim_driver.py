"""The `sim_driver` node: the driver over PyBullet, in real time, or faster while its commander sleeps."""

import json
import math
import sys
import time

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Vector3Stamped
from std_msgs.msg import String

from selfmodel_ros.body.body_json import body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.errors import BadInput
from selfmodel_ros.nodes.driver_node import DriverNode
from selfmodel_ros.nodes.imu_messages import Imu, imu_message
from selfmodel_ros.nodes.shell import LATCHED, run_node, to_seconds, to_stamp
from selfmodel_ros.physics.world import GRAVITY
from selfmodel_ros.robots.simulated import PERIOD, simulated_bus, simulated_driver
from selfmodel_ros.robots.watch import Safety
from selfmodel_ros.runs.story import usual_loss

LEAD = 3.5 * PERIOD  # how far a hurrying simulation may run ahead of the tilt that comes back
PATIENT = Safety(imu_seconds=3.0, commander_seconds=5.0)  # a busy computer can do this robot no harm


class SimDriver(DriverNode):
    physical, period = False, PERIOD

    def __init__(self) -> None:
        super().__init__("sim_driver")
        body = load_body(self.parameter("robot", "starfish", "a built-in name, URDF or model.json"))
        seed = self.parameter("seed", 0, "of the robot's errors and noise")
        speed = self.parameter("speed", 1.0, "the most, as a multiple of real time; 0 for no limit")
        damage = self.parameter("damage", "", "PART:KIND[:AMOUNT] to begin with; several with commas")
        leg = self.parameter("lose", 0, "the part that `lose_leg` removes; 0 for the first outermost one")
        if not (speed == 0 or speed >= 1) or seed < 0:
            raise BadInput(f"speed:={speed:g} seed:={seed}; give a speed of 0 or from 1, and a seed from 0")
        loss = f"{leg or usual_loss(body)}:lost"
        damaged(body, loss)  # a bad part number is refused now, not in mid-walk

        self.bus = simulated_bus(body, seed)
        self._shortest = PERIOD / speed if speed else 0.0  # wall seconds for a period
        self._wake_time = self._tilt_time = self._stepped = -math.inf
        self._epoch = time.time()  # stamps begin at the present, like those of a real driver
        self._imu = self.create_publisher(Imu, "imu/data_raw", 10)
        self._truth = self.create_publisher(String, "true_body", LATCHED)
        self._poses = self.create_publisher(PoseStamped, "true_pose", 10)
        self._posed = -math.inf
        for fault in filter(None, damage.split(",")):
            self.bus.damage(fault)
        self._publish_truth()
        self.serve(simulated_driver(self.bus, PATIENT))
        self.offer("lose_leg", lambda: self._damage(loss))
        self.create_subscription(String, "damage", self._damage_callback, 10)
        self.create_subscription(Time, "wake_time", self._wake_callback, 1)
        self._timer = self.create_timer(PERIOD, self._step)

    def stamp(self) -> float:
        return self._epoch + self.driver.clock()

    def tilt_callback(self, message: Vector3Stamped) -> None:
        super().tilt_callback(message)
        self._tilt_time = to_seconds(message.header.stamp)
        self._hurry()

    def _wake_callback(self, message: Time) -> None:
        self._wake_time = to_seconds(message)
        self._hurry()

    def _hurry(self) -> None:
        while self.stamp() < min(self._wake_time, self._tilt_time + LEAD):
            time.sleep(max(self._stepped + self._shortest - time.monotonic(), 0.0))
            self._step()
            self._timer.reset()
            if self._shortest > PERIOD / 4:
                break  # the answering tilt calls again, and other callbacks get their turn

    def _step(self) -> None:
        self._stepped = time.monotonic()
        self.bus.advance(self.driver.fault)
        self.tick()
        force = GRAVITY * up_from_tilt(self.bus.tilt())
        self._imu.publish(imu_message(self.stamp(), force, self.bus.imu()[1]))
        if self.stamp() - self._posed > 0.19:
            self._publish_pose()

    def _publish_pose(self) -> None:
        self._posed = self.stamp()
        place = Point(**dict(zip("xyz", self.bus.world.pose()[0].tolist(), strict=True)))
        rotation = Quaternion(**dict(zip("xyzw", self.bus.world.quaternion(), strict=True)))
        message = PoseStamped(pose=Pose(position=place, orientation=rotation))
        message.header.stamp, message.header.frame_id = to_stamp(self._posed), "floor"
        self._poses.publish(message)

    def _damage(self, fault: str) -> str:
        self.bus.damage(fault)
        self._publish_truth()
        self.get_logger().info(f"damaged the robot: {fault}")
        return fault

    def _damage_callback(self, message: String) -> None:
        try:
            self._damage(message.data)
        except BadInput as error:
            self.get_logger().error(str(error))

    def _publish_truth(self) -> None:
        self._truth.publish(String(data=json.dumps(body_to_json(self.bus.world.body))))


def main() -> int:
    return run_node(SimDriver)


if __name__ == "__main__":
    sys.exit(main())
