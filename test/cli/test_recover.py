import json

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.cli.main import main


def test_the_robot_walks_loses_a_leg_names_it_and_walks_again(tmp_path):
    assert main(["recover", "--effort", "0.1", "--damage", "6:lost", "--out", str(tmp_path)]) == 0
    stored = {path.stem: json.loads(path.read_text()) for path in tmp_path.glob("*.json")}
    assert [(found["part"], found["kind"]) for found in stored["diagnosis"]["findings"]] == [(6, "lost")]
    assert stored["story"]["alarm"]
    metres = {walk["stage"]: walk["metres"] for walk in stored["story"]["walks"]}
    assert list(metres) == ["intact", "damaged", "recovered"]
    assert min(metres["intact"], metres["recovered"]) > 0.2
    assert stored["gait"]["body_hash"] != stored["gait_recovered"]["body_hash"]
    assert not load_body(tmp_path / "model.json").lost

    log = (tmp_path / "trials.csv").read_bytes()
    assert main(["recover", "--resume", str(tmp_path)]) == 0
    assert (tmp_path / "trials.csv").read_bytes() == log
    assert json.loads((tmp_path / "story.json").read_text()) == stored["story"]
