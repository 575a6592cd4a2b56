import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from selfmodel_ros.cli.main import main
from selfmodel_ros.report.picture import picture
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.model_file import certain_of, load_belief


@pytest.fixture
def folder(unsure_run, tmp_path):
    return shutil.copytree(unsure_run, tmp_path / unsure_run.name)


def report(*words):
    return main(["report", *map(str, words)])


def amber_pixels(pixels):
    red, _, blue = np.moveaxis(np.asarray(pixels, dtype=int), -1, 0)
    return np.count_nonzero(red > blue + 80)


def test_the_report_follows_from_the_folder_alone(folder, unsure_run):
    (folder / "report.html").unlink()
    assert report(folder) == 0
    assert (folder / "report.html").read_bytes() == (unsure_run / "report.html").read_bytes()


def test_a_run_that_was_killed_before_its_model_still_has_its_trials(folder):
    (folder / "model.json").unlink()
    assert report(folder) == 0
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "holds no model" in page and "2 in trials.csv" in page


def test_a_long_recording_gives_a_small_page_that_still_shows_its_wild_reading(folder):
    run, model = RunFolder(folder), json.loads((folder / "model.json").read_text())
    trial = replace(run.trials()[0], tilt=(0.0, 0.0))
    run.add_trials([trial] * 2500 + [replace(trial, tilt=(0.5, 0.0))] + [trial] * 500)
    run.write_json("model.json", model | {"predicted": model["predicted"] + [(0, 0)] * 3001})
    assert report(folder) == 0
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "action 2503: 28.6° read, 0.0° predicted" in page and len(page) < 600_000


def test_a_picture_is_drawn_but_never_over_a_file(folder, tmp_path):
    path = tmp_path / "run.png"
    assert report(folder, "--picture", path) == 0
    before = path.read_bytes()
    assert amber_pixels(Image.open(path)) > 500
    assert report(folder, "--picture", path) == 2
    assert path.read_bytes() == before


def test_the_live_picture_marks_only_unsure_parts(unsure_run):
    belief = load_belief(unsure_run)
    assert amber_pixels(picture(belief)) > 500
    assert amber_pixels(picture(certain_of(belief.best))) == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("run.json", None, "has no run.json"), ("model.json", '{"format": 1}', "has no field 'body'")],
)
def test_a_folder_that_is_no_whole_run_gets_one_line(folder, capsys, name, content, message):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    assert report(folder) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
