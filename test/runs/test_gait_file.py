import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import damaged
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.runs.gait_file import gaits_from_json, gaits_to_json, load_gaits

SNAKE = load_body("snake")
POSES = np.random.default_rng(0).uniform(-1, 1, (3, 4))
GAITS = [Gait(POSES, 0.7, way, body_hash(SNAKE), (0.1, 0.0, 0.3)) for way in ("forward", "turn_left")]
VALUES = st.recursive(
    st.none() | st.floats() | st.integers(-(10**400), 10**400) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=10,
)


def stored(folder, **changes):
    (folder / "gait.json").write_text(json.dumps({"format": 1, **gaits_to_json(GAITS), **changes}))
    return folder


def test_gaits_come_back_from_their_folder(tmp_path):
    assert gaits_to_json(load_gaits(stored(tmp_path), SNAKE)) == gaits_to_json(GAITS)


@pytest.mark.parametrize(
    "body", [load_body("starfish"), damaged(SNAKE, "2:reversed"), damaged(SNAKE, "4:lost")]
)
def test_a_gait_for_another_body_is_refused(tmp_path, body):
    with pytest.raises(BadInput, match="made for another body"):
        load_gaits(stored(tmp_path), body)


def test_a_gait_outside_the_present_range_is_refused(tmp_path):
    narrow = replace(SNAKE, parts=(*SNAKE.parts[:3], replace(SNAKE.parts[3], limits=(-0.1, 0.1))))
    with pytest.raises(BadInput, match="outside the range of joint_4"):
        load_gaits(stored(tmp_path), narrow)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"poses": [[0, 0, 0, 0], [0, 0]]}, "rows of equal length"),
        ({"poses": [[0, 0, 0, None]] * 2}, "finite"),
        ({"poses": np.degrees(POSES).tolist()}, "outside the range"),
        ({"seconds_per_pose": 0}, "seconds_per_pose"),
        ({"seconds_per_pose": 700}, "seconds_per_pose"),
        ({"direction": "up"}, "direction must be one of"),
        ({"direction": "turn_left"}, "same direction"),
        ({"others": [{}]}, "'poses' is missing"),
        ({"format": 2}, "upgrade"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, changes, cause):
    with pytest.raises(BadInput, match=cause):
        load_gaits(stored(tmp_path, **changes), SNAKE)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(gaits_to_json(GAITS))), VALUES)
def test_any_value_gives_a_playable_gait_or_a_refusal(key, value):
    try:
        gaits = gaits_from_json({**gaits_to_json(GAITS), key: value})
    except BadInput:
        return
    assert all(np.isfinite(gait.at([0.0, 1.0])).all() and np.isfinite(gait.speed) for gait in gaits)
