import re

import numpy as np
import pytest
import trimesh

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.tilt import rotation_from_rpy
from selfmodel_ros.errors import BadInput

BOX = '<box size="0.1 0.02 0.03"/>'
LIMIT = '<limit lower="-1" upper="1.2" effort="2" velocity="3"/>'


def link(name, shape=BOX, xyz="0.05 0 0", rpy="0 0 0", mass=0.1):
    origin = f'<origin xyz="{xyz}" rpy="{rpy}"/>'
    return (
        f'<link name="{name}"><inertial>{origin}<mass value="{mass}"/></inertial>'
        f"<collision>{origin}<geometry>{shape}</geometry></collision></link>"
    )


def joint(name, parent, child, xyz="0.1 0 0", rpy="0 0 0", axis="0 -1 0", kind="revolute"):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{LIMIT}</joint>'
    )


TRUNK = link("base", '<box size="0.2 0.1 0.05"/>', "0 0 0", mass=0.5)
HIP = joint("hip", "base", "leg")
ROBOT = TRUNK + link("leg") + HIP


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(elements, name="mine.urdf"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{elements}</robot>')
        return load_body(path)

    return saved_and_loaded


def test_a_plain_urdf(load):
    body = load(ROBOT + '<gazebo reference="leg"/><ros2_control name="c"><joint name="hip"/></ros2_control>')
    (leg,) = body.parts
    assert (leg.name, leg.size, leg.mass, leg.axis) == ("leg", (0.1, 0.02, 0.03), 0.1, "lifting")
    assert (leg.limits, leg.torque, leg.speed) == ((-1, 1.2), 2, 3)
    assert leg.direction is None  # or the estimator would be told
    np.testing.assert_allclose(body.flat_centers(), [[0.15, 0]])


@pytest.mark.parametrize(
    ("axis", "kind", "direction"),
    [("0 1 0", "lifting", -1), ("0 0 1", "swinging", 1), ("0 0 -2", "swinging", -1), ("1 0 0", "unknown", 1)],
)
def test_the_axis_gives_the_kind_of_joint_and_its_direction(load, axis, kind, direction):
    body = load(ROBOT.replace("0 -1 0", axis))
    assert (body.parts[0].axis, body.joints[0].direction) == (kind, direction)


def test_fixed_links_are_merged(load):
    foot = link("foot", '<sphere radius="0.01"/>', "0 0 0") + joint("ankle", "leg", "foot", kind="fixed")
    footprint = '<link name="footprint"/>' + joint("up", "footprint", "base", "0 0 0.1", kind="fixed")
    body = load(footprint + ROBOT + foot)
    (leg,) = body.parts
    assert (leg.size, leg.mass, leg.mass_center) == ((0.11, 0.02, 0.03), 0.2, (0.02, 0, 0))
    assert body.trunk.size == (0.2, 0.1, 0.05)


def test_a_cylinder_becomes_the_box_around_it(load):
    tube = link("leg", '<cylinder radius="0.01" length="0.1"/>', rpy="0 1.5707963 0")
    assert load(TRUNK + tube + HIP).parts[0].size == pytest.approx((0.1, 0.02, 0.02))


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae"])
def test_a_mesh_in_a_package_becomes_the_box_around_it(load, tmp_path, suffix):
    (tmp_path / "bot" / "meshes").mkdir(parents=True)
    trimesh.creation.box((100, 20, 30)).export(tmp_path / "bot" / "meshes" / f"leg.{suffix}")
    mesh = f'<mesh filename="package://bot/meshes/leg.{suffix}" scale="0.001 0.001 0.001"/>'
    body = load(ROBOT.replace(BOX, mesh), "bot/urdf/mine.urdf")
    assert body.parts[0].size == pytest.approx((0.1, 0.02, 0.03))


def test_xacro_with_an_include_from_its_own_package(load):
    leg = link("leg_${n}") + joint("servo_${n}", "base", "leg_${n}", "${0.1 * cos(yaw)} 0 0", "0 0 ${yaw}")
    macro = f'<xacro:macro name="leg" params="n yaw">{leg}</xacro:macro>'
    with pytest.raises(BadInput):  # by itself it has no trunk
        load(macro, "bot/urdf/leg.xacro")
    include = '<xacro:include filename="$(find bot)/urdf/leg.xacro"/>'
    legs = '<xacro:leg n="12" yaw="0"/><xacro:leg n="11" yaw="${pi}"/>'
    body = load(include + TRUNK + legs, "bot/urdf/mine.urdf.xacro")
    assert [part.name for part in body.parts] == ["leg_11", "leg_12"]
    np.testing.assert_allclose(body.flat_centers(), [[-0.15, 0], [0.15, 0]], atol=1e-9)


@pytest.mark.parametrize(("rpy", "roll"), [("0.05 0 0", 0.05), ("3.14159265359 0 1.5707963268", 0)])
def test_the_imu_keeps_its_slant_but_not_its_quarter_turns(load, rpy, roll):
    body = load(ROBOT + '<link name="imu_link"/>' + joint("mount", "base", "imu_link", rpy=rpy, kind="fixed"))
    assert body.imu_rotation == pytest.approx((roll, 0, 0), abs=1e-9)


@pytest.mark.parametrize("seed", range(15))
def test_links_in_any_frames_move_as_the_urdf_says(load, seed):
    rng, elements = np.random.default_rng(seed), TRUNK
    commands, place, turn, expected = rng.uniform(-1, 1, 3), np.zeros(3), np.eye(3), []
    for number, (parent, child) in enumerate([("base", "a"), ("a", "b"), ("b", "c")]):
        hinge, center, axis = rng.uniform(-0.1, 0.1, (3, 3))
        frame, slant = rng.uniform(-3, 3, (2, 3))
        words = [" ".join(map(str, vector)) for vector in (center, slant, hinge, frame, axis)]
        elements += link(child, BOX, *words[:2]) + joint(f"to_{child}", parent, child, *words[2:])
        moved = trimesh.transformations.rotation_matrix(commands[number], axis)[:3, :3]
        place, turn = place + turn @ hinge, turn @ rotation_from_rpy(frame) @ moved
        expected.append((place + turn @ center, np.abs(turn @ rotation_from_rpy(slant)) @ (0.1, 0.02, 0.03)))
    body = load(elements)
    centers, rotations = body.frames(commands)
    found = [(centers[at], np.abs(rotations[at]) @ body.boxes[at].size) for at in (1, 2, 3)]
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("elements", "message"),
    [
        (ROBOT.replace("revolute", "prismatic"), "joint 'hip': is prismatic"),
        (ROBOT.replace(LIMIT, LIMIT + '<mimic joint="other"/>'), "joint 'hip': mimics"),
        (ROBOT + joint("rod", "base", "leg"), "joint 'rod': closes a loop"),
        (ROBOT.replace("0 -1 0", "0 0 0"), "joint 'hip': its axis is zero"),
        (ROBOT.replace('upper="1.2"', 'upper="70"'), "joint 'hip': limits of -1 and 70 look like degrees"),
        (ROBOT.replace(LIMIT, ""), "joint 'hip': give a <limit>"),
        (TRUNK + HIP, "joint 'hip': link 'leg' is not defined"),
        (TRUNK + '<link name="leg"/>' + HIP, "joint 'hip': link 'leg' has no shape"),
        (TRUNK + link("leg", mass=0) + HIP, "joint 'hip': link 'leg' has no mass"),
        (ROBOT.replace("0.1 0.02 0.03", "100 20 30"), "give a value in metres"),
        (ROBOT.replace("0.1 0.02 0.03", "0.1 0 0.03"), "size of 'leg': 0 is out of range"),
        (ROBOT.replace("0.1 0 0", "0,1 0 0"), "joint 'hip': origin xyz='0,1 0 0'"),
        (ROBOT.replace("0.1 0 0", "nan 0 0"), "joint 'hip': origin xyz='nan 0 0'"),
        (ROBOT.replace(BOX, '<mesh filename="gone.stl"/>'), "mesh 'gone.stl' is not found"),
        (ROBOT.replace(BOX, ""), "link 'leg'"),
        (ROBOT + link("leg"), "link 'leg': is defined twice"),
        (ROBOT + link("loose"), "there must be just one"),
        (ROBOT + "<xacro:nothing/>", "xacro says"),
        (ROBOT + "<link>", "is not XML"),
        (TRUNK, "has 0 revolute joints"),
        (TRUNK + "".join(link(n) + joint(n, "base", n) for n in range(17)), "1 to 16"),
    ],
    ids=lambda value: "" if "<link" in value else value,
)
def test_what_cannot_be_used_is_refused_by_name(load, elements, message):
    with pytest.raises(BadInput, match=re.escape(message)) as error:
        load(elements)
    assert "mine.urdf" in str(error.value) and "\n" not in str(error.value)
