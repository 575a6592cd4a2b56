import json
import os

import pytest

from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput
from selfmodel_ros.runs.folder import MODEL, RUN, TRIALS, RunFolder

TRIAL = Trial((0.1, -0.2, 0.3, 0.0), (0.02, -0.05))


@pytest.fixture
def folder(tmp_path):
    return RunFolder.create(tmp_path / "run", "identify", load_parts("snake"), seed=3, actions=None)


def test_run_json_holds_what_a_later_reader_needs(folder):
    stored = json.loads((folder.path / RUN).read_text())
    assert (stored["format"], stored["seed"], stored["calibration"]) == (1, 3, None)
    assert {"python", "numpy"} <= stored["versions"].keys()
    assert RunFolder(folder.path).parts == load_parts("snake")


def test_a_folder_that_holds_anything_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for taken in (tmp_path, tmp_path / "notes.txt", tmp_path / "notes.txt" / "below"):
        with pytest.raises(BadInput, match="choose another"):
            RunFolder.create(taken, "identify")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "mine")]


def test_runs_begun_together_get_folders_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len({RunFolder.create(None, "fit").path for _ in range(3)}) == 3


def test_a_run_has_one_writer_at_a_time(folder):
    with pytest.raises(BadInput, match="in use"):
        RunFolder.resume(folder.path, "identify")
    folder.close()
    assert RunFolder.resume(folder.path, "identify").settings["seed"] == 3


def test_only_a_run_of_the_same_command_resumes(folder, tmp_path):
    folder.close()
    with pytest.raises(BadInput, match="`identify` began this run"):
        RunFolder.resume(folder.path, "fit")
    with pytest.raises(BadInput, match="nothing to resume"):
        RunFolder.resume(tmp_path / "mistyped", "identify")


def test_a_write_that_is_cut_short_leaves_the_log_whole(folder, monkeypatch):
    folder.add_trials([TRIAL])
    before = (folder.path / TRIALS).read_bytes()

    def full_disk(_):
        raise OSError("no space left")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(os, "fsync", full_disk)
        folder.add_trials([TRIAL])
    assert (folder.path / TRIALS).read_bytes() == before
    folder.add_trials([Trial(TRIAL.command, None, status="tilt")])
    assert (folder.path / TRIALS).read_bytes().startswith(before)
    assert [trial.status for trial in folder.trials()] == ["ok", "tilt"]


def test_superseded_results_are_kept(folder):
    for version in "ab":
        folder.write(MODEL, version)
        folder.set_aside(MODEL, "absent.json")
    assert [(folder.path / "earlier" / shelf / MODEL).read_text() for shelf in "12"] == ["a", "b"]


def test_a_run_grows_but_never_shrinks_or_mixes_two_bodies(folder):
    folder.add_trials([TRIAL, TRIAL])
    with pytest.raises(BadInput, match="already has 2"):
        folder.extend(1)
    folder.extend(5)
    assert folder.settings["actions"] == 5
    folder.add_trials([Trial(TRIAL.command, TRIAL.tilt, phase="diagnose")])
    with pytest.raises(BadInput, match="has changed"):
        folder.extend(9)
