"""The examples through their command, with few seeds."""

import json

import numpy as np
import pytest

from selfmodel_ros.cli.main import main
from selfmodel_ros.homeokinesis.evolution import Evolution
from selfmodel_ros.homeokinesis.rotator import DESIGN, Life
from selfmodel_ros.studies.homeo import experts


@pytest.fixture
def homeo(tmp_path):
    def run(example, *flags):
        assert main(["homeo", example, *flags, "--out", str(tmp_path)]) == 0
        assert (tmp_path / f"{example}.png").read_bytes().startswith(b"\x89PNG")
        return json.loads((tmp_path / f"{example}.json").read_text())

    return run


def test_the_particle_matches_the_formula_and_stabilises(homeo):
    numbers = homeo("particle", "--seeds", "10")
    for row in numbers["errors"]:
        assert row["measured"] == pytest.approx(row["formula"], rel=0.06)
    assert [(row["kappa_0"], row["stabilised"]) for row in numbers["learning"]] == [
        (-1, 10),
        (0, 10),
        (1, 10),
    ]


def test_an_asymmetric_vehicle_follows_only_if_it_learns(homeo):
    cases = homeo("vehicle", "--seeds", "5")["cases"]
    near = {(c["w"], c["learning"]): c for c in cases if c["distance"] == 10 and not c["wide"]}
    for (w, learning), case in near.items():
        assert case["follow"] == (5 if learning or w in (1, 1.005) else 0)
    assert near[1, False]["final_y"] == pytest.approx([0, 0], abs=0.01)
    assert near[1.005, False]["final_y"] == pytest.approx([1.817, 1.817], abs=0.01)
    assert [case["follow"] for case in cases if case["distance"] == 70] == [0, 1]


def test_the_predictor_changes_the_behaviour(homeo):
    rows = homeo("complexity", "--seeds", "5")["counts"]
    hanging = {row["predictor"]: row["hanging"] for row in rows if row["direction"] == "forward"}
    assert hanging["drift"] < 10 < hanging["proportional"]


def test_evolved_experts_beat_the_controls(homeo, monkeypatch):
    monkeypatch.setattr(experts, "GENERATIONS", 12)
    upright = homeo("experts")["upright"]
    assert upright.pop("evolved experts")[0] > 1.5 * np.max(list(upright.values()))
    assert list(upright) == ["learning off", "single unit", "random switching"]


def test_play_outdoes_noise_of_the_same_size_and_survives_a_lost_leg(homeo, tmp_path):
    numbers = homeo("robot", "--seconds", "60", "--damage", "5:lost")
    play, noise = numbers["play"], numbers["noise"]
    assert numbers["ground_ratio"] > 1.5 and play["seconds_to_leave"] < 30
    assert (noise["amplitude"], noise["speed"]) == pytest.approx((play["amplitude"], play["speed"]), rel=0.1)
    assert (tmp_path / "play.csv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("robot --seconds 1e9", "1 to 36000 seconds"),
        ("robot --damage 9:lost", "no part '9'"),
        ("robot --robot octopus", "octopus"),
        ("particle --seeds 5000", "at most 1000"),
    ],
)
def test_bad_input_leaves_no_folder(words, message, tmp_path, capsys):
    assert main(["homeo", *words.split(), "--out", str(tmp_path / "run")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "run").exists()


def test_evolution_finds_the_number_and_the_structure_that_pay():
    evolution = Evolution(DESIGN, {"horizon": (1, 2, 3, 4), "backward": (False, True)}, seed=0, most_units=3)
    for _ in range(15):
        teams = evolution.ask()
        assert {len(team) for team in teams} <= {1, 2, 3}
        evolution.tell([sum(unit.backward and unit.horizon == 3 for unit in team) for team in teams])
    assert [(unit.horizon, unit.backward) for unit in evolution.best] == [(3, True)] * 3


def test_behaviours_are_told_apart():
    time = np.linspace(0, 100, 1000)[None]
    angles = {
        "hanging": np.pi + 0.2 * np.sin(time),
        "swinging": np.pi + 2 * np.sin(time),
        "spinning": -time,
        "balancing": 4 * np.pi + 0.1 * np.sin(time),
    }
    assert [Life(angle, time).behaviour for angle in angles.values()] == list(angles)
