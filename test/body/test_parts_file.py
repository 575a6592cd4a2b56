import math
import re

import numpy as np
import pytest

from selfmodel_ros.body.body_json import body_from_json, body_hash, body_to_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts_file import built_in_names, load_parts
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.errors import BadInput
from selfmodel_ros.share import share_folder

CLEAN = """\
trunk: {size: [0.1, 0.1, 0.067], mass: 0.5}
servo: {limits: [-45, 60]}
parts:
  - {name: hip, size: [0.095, 0.07, 0.025], mass: 0.143, axis: swinging}
  - size: [0.11, 0.026, 0.026]
    mass: 0.128
    mass_center: [0.01, 0, 0]
    direction: -1
"""


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(text):
        (tmp_path / "mine.yaml").write_bytes(text.encode())
        return load_parts(tmp_path / "mine.yaml")

    return saved_and_loaded


def test_a_parts_file_is_read_into_si_units(load):
    hip, leg = load(CLEAN).parts
    assert (hip.name, hip.size, hip.axis, hip.direction) == ("hip", (0.095, 0.07, 0.025), "swinging", None)
    assert (leg.mass, leg.mass_center, leg.axis, leg.direction) == (0.128, (0.01, 0, 0), "lifting", -1)
    assert hip.limits == leg.limits == (-math.pi / 4, math.pi / 3)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("trunk", "\ufefftrunk"),
        ("trunk", "format: '1'\ntrunk"),
        ("\n", "\r\n"),
        (" ", "\xa0"),
        ("0.128", "128e-3"),
        ("0.128", "'0.128'"),
        ("0.5", ".5"),
        ("-45, 60", "-045, 060"),
        ("swinging", "Swinging"),
    ],
)
def test_a_file_as_people_type_it_reads_like_a_clean_one(load, clean, typed):
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)


@pytest.mark.parametrize("name", ["no", "1.10", "007", "2024-01-01", "null"])
def test_a_name_stays_text(load, name):
    assert load(CLEAN.replace("hip", name)).parts[0].name == name


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("0.07,", "0,", "part 1, size: 0 is out of range"),
        ("0.095, 0.07, 0.025", "95, 70, 25", "give a value in metres"),
        ("0.143", "143", "give a value in kilograms"),
        ("0.128", ".nan", "part 2, mass: nan is not a number"),
        ("0.143", "0,143", "write decimals with a point"),
        ("0.11, 0.026,", "0.11,", "part 2, size: expected 3 numbers"),
        ("direction", "directon", "unknown key 'directon'; did you mean 'direction'?"),
        ("-1\n", "\n", "part 2, direction: is empty"),
        ("swinging", "swing", "did you mean 'swinging'?"),
        ("    mass: 0.128\n", "", "part 2: 'mass' is missing"),
        ("direction: -1", "mass: 1", "line 8: 'mass' is given twice"),
        ("    mass: 0.128", "\tmass: 0.128", "use spaces, not tabs"),
        ("-45, 60", "-1.2, 1.2", "look like radians"),
        ("-45, 60", "10, 60", "0 between them"),
        ("[0.01, 0, 0]", "[0.1, 0, 0]", "outside the box"),
        ("trunk", "format: 2\ntrunk", "format 2 is not known"),
        ("parts:\n", "parts:\n" + "  - {}\n" * 15, "list at most 16"),
        pytest.param("trunk", "#" * 100_000 + "\ntrunk", "limit of 0.1 MB", id="too large"),
    ],
)
def test_bad_input_gets_one_line_with_the_file_the_place_and_the_fix(load, clean, typed, message):
    with pytest.raises(BadInput, match=re.escape(message)) as error:
        load(CLEAN.replace(clean, typed))
    assert "mine.yaml" in str(error.value) and "\n" not in str(error.value)


def test_a_urdf_is_not_taken_for_a_parts_file(tmp_path):
    (tmp_path / "my.urdf").write_text("<robot/>")
    with pytest.raises(BadInput, match="give it as --robot or --model"):
        load_parts(tmp_path / "my.urdf")


def test_an_unknown_name_is_answered_with_the_built_in_ones():
    with pytest.raises(BadInput, match="hexapod, quadruped, snake, starfish"):
        load_parts("starfsh")


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_urdf_agrees_with_its_parts_file(name):
    assert (share_folder() / "urdf" / f"{name}.urdf").read_text() == to_urdf(load_body(name), name)


def test_the_starfish_has_four_legs_of_two_parts():
    body = load_body("starfish")
    assert body.parents == [0, 0, 0, 0, 1, 2, 3, 4]
    ways = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
    np.testing.assert_allclose(body.flat_centers(), [*(0.0975 * ways), *(0.2 * ways)], atol=1e-12)


def test_a_body_survives_json_and_its_hash_never_changes():
    body = random_tree(np.random.default_rng(0))
    assert body_from_json(body_to_json(body)) == body
    assert body_hash(load_body("starfish")) == "a0320abedc9c1e2d"  # stored gaits carry it


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("parent", 5, "not connected"), ("place", [0, math.nan, 0], "place cannot be"), ("state", "odd", "odd")],
)
def test_a_damaged_stored_body_is_refused(field, value, message):
    stored = body_to_json(load_body("starfish"))
    stored["joints"][0][field] = value
    with pytest.raises(BadInput, match=message):
        body_from_json(stored)
