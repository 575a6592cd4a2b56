import json
from dataclasses import replace

import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.cli.main import main
from selfmodel_ros.modeling.belief import PartBelief
from selfmodel_ros.runs.model_file import belief_to_json, certain_of


def gait(*words):
    return main(["gait", *map(str, words)])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gait") / "run"
    assert gait("--model", "snake", "--direction", "Backward", "left", "--effort", 0.05, "--out", folder) == 0
    return folder


def test_the_run_holds_the_directions_in_which_the_body_can_walk(run):
    stored = json.loads((run / "gait.json").read_text())
    assert (stored["format"], stored["direction"], stored["others"]) == (1, "backward", [])
    assert stored["velocity"][0] < -0.02 and stored["seconds_per_pose"] >= 0.2
    assert {len(pose) for pose in stored["poses"]} == {4}
    assert {"run.json", "model.json", "model.urdf", "report.html"} <= {path.name for path in run.iterdir()}


def test_a_gait_passes_the_check_on_its_own_urdf_and_on_no_other_body(run, capsys):
    assert gait("--model", run / "model.urdf", "--check", run) == 0
    assert "without a fall" in capsys.readouterr().out
    assert gait("--model", "starfish", "--check", run / "gait.json") == 2
    assert "made for another body" in capsys.readouterr().err


def test_an_earlier_run_is_not_overwritten(run):
    before = (run / "gait.json").read_bytes()
    assert gait("--model", "snake", "--out", run) == 2
    assert (run / "gait.json").read_bytes() == before


def test_a_body_that_cannot_walk_leaves_no_folder(tmp_path, capsys):
    assert (
        gait("--model", "snake", "--direction", "sideways", "--effort", 0.02, "--out", tmp_path / "run") == 2
    )
    assert "cannot walk" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"confidence": 0.4},
        {"doubt": "no body fits the tilts"},
        {"parts": (PartBelief(1.0, 1.0, 0.0, axis=0.6),) * 8},
        {"parts": (PartBelief(1.0, 1.0, 0.0, direction=0.6),) * 8},
    ],
)
def test_an_uncertain_model_asks_for_more_actions(tmp_path, capsys, changes):
    belief = replace(certain_of(load_body("starfish")), sure=False, **changes)
    (tmp_path / "model.json").write_text(json.dumps({"format": 1, **belief_to_json(belief)}))
    assert gait("--model", tmp_path / "model.json", "--out", tmp_path / "run") == 2
    assert "more actions" in capsys.readouterr().err
