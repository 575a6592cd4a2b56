import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfmodel_ros.body.table import MAX_MEGABYTES, MAX_ROWS
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.trials_file import read_actions, read_log, read_trials, trials_to_csv
from selfmodel_ros.errors import BadInput

HEADER = "command_1,command_2,roll,pitch\n"
ROWS = "-30,12.5,7.25,-0.5\n20,-45,-3,11.5\n"
CLEAN = HEADER + ROWS
DEGREES = [[-30, 12.5, 7.25, -0.5], [20, -45, -3, 11.5]]
RADIAN_ROWS = "".join(",".join(map(str, row)) + "\n" for row in np.radians(DEGREES))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="robot.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


AS_SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": HEADER + '-30,"12,5","7,25","-0,5"\n20,-45,-3,"11,5"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "order and case": "Pitch,COMMAND_2,Roll,Command 1\n-0.5,12.5,7.25,-30\n11.5,-45,-3,20\n",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Roll and pitch of my robot, Monday\n\n" + CLEAN,
    "index and notes": ",command_1,command_2,roll,pitch,note\n0,-30,12.5,7.25,-0.5,a\n1,20,-45,-3,11.5,\n",
    "numpy.savetxt": "# " + CLEAN,
    "comments": HEADER + "# warm\n" + ROWS + "#1,2,3,4\n",
    "two files joined": HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
    "typeset": HEADER + ROWS.replace("-", "−").replace(",", "°,"),
    "Markdown": "|command_1|command_2|roll|pitch|\n|-|-|-|-|\n|-30|12.5|7.25|-0.5|\n|20|-45|-3|11.5|\n",
    "units in the names": "command_1 (rad),command_2_rad,Roll [rad],pitch/radians\n" + RADIAN_ROWS,
    "a row of units": HEADER + "rad,rad,[rad],rad\n" + RADIAN_ROWS,
    "other words for ok": HEADER.strip() + ",status\n-30,12.5,7.25,-0.5,Done\n20,-45,-3,11.5,OK.\n",
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, form):
    trials = read_trials(saved(AS_SAVED[form]))
    np.testing.assert_allclose(np.degrees([trial.command + trial.tilt for trial in trials]), DEGREES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: no header"),
        pytest.param("roll," * 1_000_000, "line 1: no header", id="one endless line"),
        (HEADER, "has no rows"),
        (CLEAN.replace("pitch", "pich"), "line 1: the column pitch is missing; rename 'pich'"),
        (CLEAN.replace("command_1", "command_3"), "the column command_1 is missing"),
        (CLEAN.replace("command_2", "command_0"), "number the joints from 1"),
        (CLEAN.replace("command_2", "command_17"), "at most 16 joints"),
        (CLEAN.replace("pitch", "Roll"), "the column roll is there twice"),
        (CLEAN.replace("11.5", "NaN"), "line 3, column pitch: 'NaN' is not a number"),
        (CLEAN.replace("20,", "#DIV/0!,"), "line 3, column command_1: '#DIV/0!' is not a number"),
        (CLEAN.replace(",11.5", ""), "line 3, column pitch: is empty"),
        (CLEAN.replace("-45", "2048"), "line 3, column command_2: 2048 is more than a full turn"),
        (CLEAN.replace(".", ","), "line 2: has 7 cells under 4 names; with decimal commas"),
        (CLEAN.replace("20,", '"20,'), "quotation marks"),
        (HEADER + RADIAN_ROWS, "looks like radians"),
        (HEADER.strip() + ",status\n-30,12.5,7,0,fine\n", "line 2, column status: 'fine' is not known"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_input_gets_one_line_with_the_file_and_the_cause(saved, content, message):
    with pytest.raises(BadInput, match=re.escape(message)) as error:
        read_trials(saved(content))
    assert "robot.csv" in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize("parts", [1, 3])
def test_the_wrong_number_of_joints_is_refused(saved, parts):
    with pytest.raises(BadInput, match=f"has 2 joints, but the robot has {parts} parts"):
        read_trials(saved(CLEAN), parts)


def test_small_tilts_are_radians_if_they_follow_the_commands_and_else_left_to_the_estimator(saved):
    rng = np.random.default_rng(0)
    commands = rng.uniform(-0.7, 0.7, (20, 2))

    def written(tilts):
        return saved(trials_to_csv([Trial((*c,), (*t,)) for c, t in zip(commands, tilts, strict=True)]))

    with pytest.raises(BadInput, match=r"roll to pitch .* radians"):
        read_trials(written(np.radians(0.4 * commands)))
    assert len(read_trials(written(rng.normal(0, 0.003, (20, 2))))) == 20


def test_an_aborted_row_has_no_tilt_and_a_silent_servo_no_reading(saved):
    text = "command_1,command_2,measured_1,measured_2,roll,pitch,status\n30,20,29,n/a,50,0,aborted\n"
    (trial,) = read_trials(saved(text))
    assert (trial.tilt, trial.status) == (None, "aborted")
    assert trial.measured[0] == math.radians(29) and math.isnan(trial.measured[1])


def test_the_limits_on_rows_and_size(saved):
    assert len(read_actions(saved("command_1\n" + "10\n" * MAX_ROWS))) == MAX_ROWS
    with pytest.raises(BadInput, match="limit of 20,000 rows"):
        read_actions(saved("command_1\n" + "10\n" * (MAX_ROWS + 1)))
    with saved("").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(BadInput, match="limit of 50 MB"):
        read_trials(file.name)


def test_a_status_is_not_written_as_a_formula(saved):
    trial = Trial((0.5,), None, status="=HYPERLINK(1)")
    assert ",'=HYPERLINK" in trials_to_csv([trial])
    assert read_log(saved(trials_to_csv([trial]))) == [trial]


ANGLE = st.floats(-3, 3, allow_subnormal=False)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(ANGLE, ANGLE, ANGLE, ANGLE), min_size=1, max_size=4))
def test_a_log_reads_back_as_written_and_stays_so(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "log.csv"
    path.write_text(trials_to_csv([Trial(row[:1], row[2:], row[1:2], "diagnose") for row in rows]))
    trials = read_log(path)
    np.testing.assert_allclose([t.command + t.measured + t.tilt for t in trials], rows, rtol=1e-15)
    path.write_text(trials_to_csv(trials))
    assert read_log(path) == trials


def test_the_physical_recording(recording):
    trials = read_trials(recording, 8)
    assert len(trials) == 36 and all(trial.ok and trial.measured for trial in trials)
