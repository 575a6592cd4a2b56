"""MuJoCo as a third opinion: a back end that loads our exported URDF and plays out each pose."""

import mujoco
import numpy as np

from selfmodel_ros.body.parts import joint_names
from selfmodel_ros.body.tilt import tilt_from_up
from selfmodel_ros.body.urdf_out import IMU_LINK, to_urdf
from selfmodel_ros.physics.bullet import EASED, LONGEST_WAIT, STILL, TICK

TIME_STEP = 0.005
STIFFNESS, DAMPING = 60.0, 0.6  # N m/rad and N m s/rad: a loaded joint sags by less than 0.3°


def build(body):
    """The URDF as it is, with what URDF cannot say: a floor, a free trunk and servos."""
    spec = mujoco.MjSpec.from_string(to_urdf(body))
    spec.compiler.fusestatic = False
    spec.option.timestep = TIME_STEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    for geom in spec.geoms:
        geom.friction[0], geom.solref[0] = 0.8, 2 * TIME_STEP
    spec.body("base_link").add_freejoint()
    for name in joint_names(len(body)):
        spec.joint(name).armature = 0.002  # kg m²; the geared rotor
        servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=STIFFNESS, kv=DAMPING)
    return spec.compile()


class Mujoco:
    """Moves and waits by the same rules as the PyBullet back end."""

    def __init__(self, ramp=EASED):
        self._ramp = ramp

    def tilts(self, bodies, actions):
        return np.array([list(self._play(body, actions)) for body in bodies])

    def _play(self, body, actions):
        model = build(body)
        flat = mujoco.MjData(model)
        flat.qpos[2] = body.trunk.size[2] / 2
        _settle(model, flat)
        data = mujoco.MjData(model)
        for action in actions:
            mujoco.mj_copyData(data, model, flat)
            for share in self._ramp:
                data.ctrl[:] = share * action
                mujoco.mj_step(model, data, round(TICK / TIME_STEP))
            _settle(model, data)
            yield body.tilt_gain * tilt_from_up(data.body(IMU_LINK).xmat[6:])


def _settle(model, data):
    deadline, calm = data.time + LONGEST_WAIT, 0
    while calm < 2 and data.time < deadline:
        mujoco.mj_step(model, data, 7)
        calm = calm + 1 if (np.linalg.norm(data.qvel[:6].reshape(2, 3), axis=1) < STILL).all() else 0
