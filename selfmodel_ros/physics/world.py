"""One robot on a floor, in PyBullet. It is loaded from our own URDF, so its joints count in commands."""

import tempfile
import weakref
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array, joint_names
from selfmodel_ros.body.tilt import rotation_from_rpy, tilt_from_up, up_from_tilt
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.physics.engine import pybullet

GRAVITY = 9.80665  # m/s²


class World:
    """The robot begins lying on the floor with every command at 0 and its torque on.

    Arrays have one entry a joint. A lost joint reads NaN, and a stuck one 0.
    """

    def __init__(
        self,
        body: Body,
        *,
        friction: float = 0.8,
        time_step: float = 1 / 240,
        self_collision: bool = True,
        iterations: int = 50,
        servo_response: float = 0.012,  # s in which a servo closes most of a small error
    ) -> None:
        self.time_step, self.time = time_step, 0.0
        self._friction, self._self_collision, self._iterations = friction, self_collision, iterations
        self._servo_gain = min(time_step / servo_response, 0.8)
        self.client = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, self.client)
        self._gravity = np.array([0, 0, -GRAVITY])
        self.load(body)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self, body: Body) -> None:
        """Begin again with another body, which is quicker than making a new world."""
        client = self.client
        pybullet.resetSimulation(physicsClientId=client)  # nothing less frees the old body's shapes
        pybullet.setGravity(*self._gravity, physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=self.time_step,
            numSolverIterations=self._iterations,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        # Boxes meet a plane with their sharp corners; on other shapes the collision margin rounds them.
        plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
        self.floor = pybullet.createMultiBody(0, plane, physicsClientId=client)
        pybullet.changeDynamics(self.floor, -1, lateralFriction=self._friction, physicsClientId=client)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "robot.urdf")
            path.write_text(to_urdf(body))
            flags = (
                pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_SELF_COLLISION * self._self_collision
            )
            self.robot = pybullet.loadURDF(str(path), flags=flags, physicsClientId=client)

        links = range(pybullet.getNumJoints(self.robot, physicsClientId=client))
        index = {pybullet.getJointInfo(self.robot, k, physicsClientId=client)[1].decode(): k for k in links}
        self._links = {at: index[name] for at, name in enumerate(joint_names(len(body))) if name in index}
        self._hinges = {at: link for at, link in self._links.items() if body.joints[at].state != "stuck"}
        for link in (-1, *self._links.values()):  # Bullet multiplies the two sides' frictions
            pybullet.changeDynamics(self.robot, link, lateralFriction=1.0, physicsClientId=client)
        self.body = body
        self._sensor = rotation_from_rpy(body.imu_rotation)
        self.reset()

    def reset(self, commands: ArrayLike | None = None) -> None:
        """Hold a pose with the trunk level at the origin and the lowest corner on the floor."""
        body = self.body
        pose = np.zeros(len(body)) if commands is None else np.asarray(commands, dtype=float)
        centers, rotations = body.frames(pose)
        depths = (np.abs(rotations[:, 2]) * [box.size for box in body.boxes]).sum(axis=1) / 2 - centers[:, 2]
        height = np.delete(depths, list(body.lost)).max()
        self._place(np.array([0, 0, height]), (0, 0, 0, 1), pose)
        self._last_velocity, self._last_time = np.zeros(3), self.time
        self._powered = np.ones(len(body), dtype=bool)
        self.set_targets(pose)

    def swap(self, body: Body) -> None:
        """Carry on from the same place and pose with another body, such as a damaged one."""
        position, orientation = self.pose()[0], self.quaternion()
        angles, targets, powered = np.nan_to_num(self.positions()), self._targets, self._powered
        self.load(body)
        self._place(position, orientation, angles)
        pybullet.performCollisionDetection(physicsClientId=self.client)
        contacts = pybullet.getContactPoints(self.robot, self.floor, physicsClientId=self.client)
        sunk = -min([0.0, *(contact[8] for contact in contacts)])
        self._place(np.add(position, (0, 0, sunk)), orientation, angles)  # or the floor would throw it
        self._powered = powered
        self.set_targets(targets)

    def set_targets(self, commands: ArrayLike) -> None:
        """Each servo heads for its command, within its part's range, speed and torque."""
        self._targets = np.array(commands, dtype=float)
        targets = self._targets.tolist()
        for at, link in self._hinges.items():
            part = self.body.parts[at]
            pybullet.setJointMotorControl2(
                self.robot,
                link,
                pybullet.POSITION_CONTROL,
                targetPosition=min(max(targets[at], part.limits[0]), part.limits[1]),
                force=part.torque if self._powered[at] and self.body.joints[at].state != "limp" else 0.0,
                positionGain=self._servo_gain,
                maxVelocity=part.speed,
                physicsClientId=self.client,
            )

    def set_torque(self, on: ArrayLike) -> None:
        """Power all servos or none, or each by its own flag."""
        self._powered = np.broadcast_to(np.asarray(on, dtype=bool), len(self.body)).copy()
        self.set_targets(self._targets)

    def set_slope(self, tilt: ArrayLike) -> None:
        """Incline the floor: a trunk that lies flat on it then has this roll and pitch."""
        self._gravity = -GRAVITY * up_from_tilt(tilt)
        pybullet.setGravity(*self._gravity, physicsClientId=self.client)

    def step(self, count: int = 1) -> None:
        for _ in range(count):
            pybullet.stepSimulation(self.client)
        self.time += count * self.time_step

    def advance(self, seconds: float) -> None:
        self.step(round(seconds / self.time_step))

    def joints(self) -> tuple[Array, Array, Array]:
        """Positions (rad), velocities (rad/s) and loads (N m), as the servos themselves count them."""
        states = np.full((len(self.body), 3), np.nan)
        if self._links:
            read = pybullet.getJointStates(
                self.robot, list(self._links.values()), physicsClientId=self.client
            )
            states[list(self._links)] = [(angle, speed, load) for angle, speed, _, load in read]
        return states[:, 0], states[:, 1], states[:, 2]

    def positions(self) -> Array:
        return self.joints()[0]

    def pose(self) -> tuple[Array, Array]:
        """The centre of the trunk's box and its rotation matrix, in the floor's frame."""
        mass_center, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        rotation = _matrix(orientation)
        return mass_center - rotation @ self.body.trunk.mass_center, rotation

    def quaternion(self) -> tuple[float, ...]:
        """The trunk's rotation as x, y, z, w."""
        return pybullet.getBasePositionAndOrientation(self.robot, self.client)[1]

    def velocity(self) -> Array:
        """(2, 3): the trunk's linear and angular velocity, in the floor's frame."""
        return np.array(pybullet.getBaseVelocity(self.robot, self.client))

    def tilt(self) -> Array:
        """The roll and pitch that the IMU reads once the robot is at rest, without noise."""
        return self.body.tilt_gain * tilt_from_up(-self._gravity @ _matrix(self.quaternion()) @ self._sensor)

    def imu(self) -> tuple[Array, Array]:
        """Specific force (m/s², averaged since the last call) and angular velocity, in the sensor's frame."""
        sensor = _matrix(self.quaternion()) @ self._sensor
        linear, angular = self.velocity()
        acceleration = (linear - self._last_velocity) / max(self.time - self._last_time, self.time_step)
        self._last_velocity, self._last_time = linear, self.time
        return GRAVITY * up_from_tilt(
            self.tilt()
        ) + acceleration @ sensor, self.body.tilt_gain * angular @ sensor

    def self_contact(self) -> tuple[float, float]:
        """The deepest overlap (m) and the greatest force (N) between two parts, but for parent and child."""
        contacts = pybullet.getContactPoints(self.robot, self.robot, physicsClientId=self.client)
        return max([0.0, *(-contact[8] for contact in contacts)]), max(
            [0.0, *(contact[9] for contact in contacts)]
        )

    def _place(self, position: Array, orientation: tuple[float, ...], angles: Array) -> None:
        rotation = _matrix(orientation)
        mass_center = (position + rotation @ self.body.trunk.mass_center).tolist()
        pybullet.resetBasePositionAndOrientation(self.robot, mass_center, orientation, self.client)
        for at, link in self._hinges.items():
            pybullet.resetJointState(self.robot, link, angles[at], 0.0, self.client)


def _matrix(quaternion: tuple[float, ...]) -> Array:
    return np.array(pybullet.getMatrixFromQuaternion(quaternion)).reshape(3, 3)
