import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.parts import joint_names
from selfmodel_ros.body.samples import home_built, random_tree
from selfmodel_ros.body.tilt import rotation_from_rpy
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.body.vectors import rpy_from_rotation


@pytest.fixture
def read_back(tmp_path):
    def through_a_file(body):
        (tmp_path / "model.urdf").write_text(to_urdf(body))
        return load_body(tmp_path / "model.urdf")

    return through_a_file


def test_a_urdf_has_inertias_collisions_limits_the_imu_and_the_joint_names():
    robot = ElementTree.fromstring(to_urdf(load_body("starfish")))
    hinges = robot.findall("joint[@type='revolute']")
    assert [hinge.get("name") for hinge in hinges] == joint_names(8)
    assert all(float(hinge.find("limit").get("upper")) == pytest.approx(math.radians(70)) for hinge in hinges)
    assert len(robot.findall("link/collision/geometry/box")) == 9
    trunk = robot.find("link[@name='base_link']/inertial/inertia")
    assert float(trunk.get("izz")) == pytest.approx(0.5 * (0.1**2 + 0.1**2) / 12)
    assert robot.find("joint/child[@link='imu_link']") is not None


@pytest.mark.parametrize("seed", range(12))
def test_a_home_built_robot_reads_back_the_same(read_back, seed):
    rng = np.random.default_rng(seed)
    design = load_body("hexapod") if seed < 2 else random_tree(rng, int(rng.integers(1, 17)))
    body = replace(home_built(design, rng)[1], tilt_gain=1.03)
    again = read_back(body)
    assert again.structure == body.structure and body_hash(again) == body_hash(body)
    assert [joint.direction for joint in again.joints] == [joint.direction for joint in body.joints]
    np.testing.assert_allclose([j.zero for j in again.joints], [j.zero for j in body.joints], atol=1e-9)
    np.testing.assert_allclose([*again.imu_rotation, again.tilt_gain], [*body.imu_rotation, 1.03], atol=1e-9)


@pytest.mark.parametrize(
    "fault", ["1:lost", "5:lost", "2:stuck:20", "3:limp", "6:shortened:79", "1:offset:60"]
)
def test_a_damaged_robot_reads_back_the_same(read_back, fault):
    body = damaged(load_body("starfish"), fault)
    assert body_hash(read_back(body)) == body_hash(body)


def test_names_stay_text(read_back):
    body, name = load_body("snake"), '<b a="1">&脚</b> ${1/0}'
    assert read_back(replace(body, trunk=replace(body.trunk, name=name))).trunk.name == name


def test_roll_pitch_and_yaw_are_recovered_even_at_the_poles():
    angles = np.random.default_rng(0).uniform(-math.pi, math.pi, (60, 3))
    angles[:10, 1], angles[10:20, 1] = math.pi / 2, -math.pi / 2
    for matrix in map(rotation_from_rpy, angles):
        np.testing.assert_allclose(rotation_from_rpy(rpy_from_rotation(matrix)), matrix, atol=1e-9)
