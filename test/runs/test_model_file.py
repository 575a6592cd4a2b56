import json
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import Belief, PartBelief
from selfmodel_ros.runs.folder import to_json
from selfmodel_ros.runs.model_file import belief_to_json, is_trusted, load_belief
from selfmodel_ros.runs.words import body_text, verdict_text


def some_belief(seed):
    rng = np.random.default_rng(seed)
    bodies = tuple(random_tree(rng, 1 + seed) for _ in range(3))
    parts = tuple(PartBelief(*rng.uniform(size=6).tolist()) for _ in range(1 + seed))
    return Belief(bodies[0], bodies[:2], parts, rng.uniform(), False, seed, 0.01, 0.002, "", bodies[2:])


@pytest.mark.parametrize("seed", range(5))
def test_a_belief_comes_back_from_its_file(seed, tmp_path):
    belief = some_belief(seed)
    (tmp_path / "model.json").write_text(to_json(belief_to_json(belief)))
    assert load_belief(tmp_path) == load_belief(tmp_path / "model.json") == belief
    assert len(body_text(belief).splitlines()) == len(belief.best) + 2


def test_a_file_that_is_no_model_is_named(tmp_path):
    (path := tmp_path / "run.json").write_text(json.dumps({"format": 1, "seed": 0}))
    with pytest.raises(BadInput, match=r"run\.json.*give a run's model\.json"):
        load_belief(path)


@pytest.mark.parametrize(
    ("changes", "trusted"),
    [
        ({"confidence": 0.96}, True),
        ({"confidence": 0.94}, False),
        ({"confidence": 0.99, "parts": (PartBelief(1, 1, 0, direction=0.6),)}, False),
        ({"confidence": 1.0, "sure": True, "doubt": "the sensor is dead"}, False),
    ],
)
def test_the_verdict_follows_the_evidence(changes, trusted):
    belief = replace(some_belief(0), **{"parts": (PartBelief(1, 1, 0),), **changes})
    assert is_trusted(belief) == trusted
    assert verdict_text(belief).startswith("Sure" if trusted else "Could not tell")
