"""A body as URDF. A command to `joint_i` gives the body's pose: directions and zeros are folded in.

What URDF has no words for (names, faults, the sensor's gain, lost parts) rests in a `selfmodel` element,
which other readers pass over.
"""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Part, Vector, joint_names
from selfmodel_ros.body.tilt import rotation_about, rotation_from_rpy
from selfmodel_ros.body.vectors import rpy_from_rotation

IMU_LINK = "imu_link"
_COLORS = {"trunk": "0.35 0.4 0.47 1", "part": "0.25 0.55 0.8 1"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def link_name(number: int) -> str:
    return f"part_{number}" if number else "base_link"


def to_urdf(body: Body, name: str = "selfmodel") -> str:
    robot = Element("robot", name=name)
    extra = Element("selfmodel", format="1", tilt_gain=_text(body.tilt_gain))
    lost = body.lost
    _add_link(robot, 0, body.trunk, (0.0, 0.0, 0.0))
    for number, joint in enumerate(body.joints, 1):
        holder = extra if number in lost else robot
        _add_link(holder, number, body.boxes[number], joint.anchor)
        _add_joint(holder, number, body)
    _add_imu(robot, body.imu_rotation)
    states = ("sound", *(joint.state for joint in body.joints))
    for number, (part, state) in enumerate(zip(body.boxes, states, strict=True)):
        SubElement(extra, "part", link=link_name(number), name=_NOT_IN_XML.sub(" ", part.name), state=state)
    robot.append(extra)
    indent(robot)
    return f'<?xml version="1.0"?>\n{tostring(robot, encoding="us-ascii").decode()}\n'


def _add_link(holder: Element, number: int, part: Part, anchor: Vector) -> None:
    """A link's frame is at its hinge, so its box is at −anchor."""
    link = SubElement(holder, "link", name=link_name(number))
    x, y, z = np.square(part.size) * part.mass / 12
    _add_inertial(link, np.subtract(part.mass_center, anchor), part.mass, (y + z, x + z, x + y))
    for tag in ("visual", "collision"):
        shape = SubElement(link, tag)
        _add_origin(shape, np.negative(anchor))
        SubElement(SubElement(shape, "geometry"), "box", size=_text(part.size))
        if tag == "visual":
            color = "part" if number else "trunk"
            SubElement(SubElement(shape, "material", name=color), "color", rgba=_COLORS[color])


def _add_joint(holder: Element, number: int, body: Body) -> None:
    joint, part = body.joints[number - 1], body.boxes[number]
    kind = "fixed" if joint.state == "stuck" else "revolute"
    element = _joint(holder, joint_names(number)[-1], kind, link_name(joint.parent), link_name(number))
    parent_hinge = body.joints[joint.parent - 1].anchor if joint.parent else (0.0, 0.0, 0.0)
    at_zero = rotation_from_rpy(joint.rotation) @ rotation_about(joint.axis, joint.zero)
    _add_origin(element, np.subtract(joint.place, parent_hinge), rpy_from_rotation(at_zero))
    SubElement(element, "axis", xyz=_text(np.multiply(joint.axis, joint.direction)))
    lower, upper = map(_text, part.limits)
    SubElement(
        element, "limit", lower=lower, upper=upper, effort=_text(part.torque), velocity=_text(part.speed)
    )


def _add_imu(robot: Element, rotation: Vector) -> None:
    # PyBullet would give a link without an inertial element one kilogram.
    _add_inertial(SubElement(robot, "link", name=IMU_LINK), (0, 0, 0), 0, (0, 0, 0))
    _add_origin(_joint(robot, "imu_joint", "fixed", link_name(0), IMU_LINK), (0, 0, 0), rotation)


def _joint(holder: Element, name: str, kind: str, parent: str, child: str) -> Element:
    element = SubElement(holder, "joint", name=name, type=kind)
    SubElement(element, "parent", link=parent)
    SubElement(element, "child", link=child)
    return element


def _add_inertial(link: Element, center: ArrayLike, mass: float, moments: Vector) -> None:
    inertial = SubElement(link, "inertial")
    _add_origin(inertial, center)
    SubElement(inertial, "mass", value=_text(mass))
    ixx, iyy, izz = (f"{moment:.9g}" for moment in moments)
    SubElement(inertial, "inertia", ixx=ixx, ixy="0", ixz="0", iyy=iyy, iyz="0", izz=izz)


def _add_origin(element: Element, xyz: ArrayLike, rpy: ArrayLike = (0, 0, 0)) -> None:
    SubElement(element, "origin", xyz=_text(xyz), rpy=_text(rpy))


def _text(values: ArrayLike) -> str:
    # Rounding and adding 0.0 turn −6e-17 and −0.0 into 0.
    return " ".join(f"{round(value, 14) + 0.0:.15g}" for value in np.ravel(values).tolist())
