"""The life cycle's diagnosis: watch for a change, act until it has a name, and write the updated model."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.gait.cycle import Gait, heading_of
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.diagnoser import Diagnoser
from selfmodel_ros.modeling.diagnosis.noticing import Noticer
from selfmodel_ros.modeling.diagnosis.verdict import Diagnosis
from selfmodel_ros.robots.robot import Performer, Robot
from selfmodel_ros.runs.folder import MODEL, RunFolder
from selfmodel_ros.runs.life import Life
from selfmodel_ros.runs.model_file import belief_from_json, belief_to_json

DIAGNOSE = "diagnose"
DIAGNOSIS, DIAGNOSED_MODEL, DIAGNOSED_URDF = "diagnosis.json", "model_diagnosed.json", "model_diagnosed.urdf"


def noticer_for(belief: Belief, gaits: Sequence[Gait], physical: bool = False) -> Noticer:
    turning = [bool(heading_of(gait.direction)[2]) for gait in gaits]
    return Noticer(belief, [gait.poses for gait in gaits], physical, turning)


def watch(robot: Robot, noticer: Noticer) -> Callable[[], bool]:
    """A check that is true once the noticer is alarmed. Call it ten times a second or more."""

    def is_alarmed() -> bool:
        reading = robot.read()
        noticer.tell(reading.time, reading.joints, reading.tilt, reading.tilt_age)
        return bool(noticer.alarm)

    return is_alarmed


def diagnose(
    belief: Belief,
    act: Callable[[Array], Trial],
    seed: int = 0,
    guarded: bool = False,
    actions: int | None = None,
    *,
    trials: Sequence[Trial] = (),
    candidates: Callable[[], Array | None] = lambda: None,
    limits: Array | None = None,
    say: Callable[[str], None] | None = None,
) -> Diagnosis:
    """Act until the log has `actions` trials, or else until the answer is clear.

    `trials` are this diagnosis's trials so far, such as the fault that ended a walk.
    """
    diagnoser, tell = Diagnoser(belief, seed, guarded, limits), say or (lambda _: None)
    for trial in trials:
        diagnoser.tell(trial)
    while diagnoser.diagnosis.actions < actions if actions else not diagnoser.done:
        try:
            command = diagnoser.ask(candidates())
        except CouldNotTell as error:
            tell(f"Stopping: {error}")
            break
        if not actions and diagnoser.done:  # even the best action would tell nothing
            break
        tell(f"  So far: {diagnoser.tell(act(command)).text}")
    return diagnoser.diagnosis


def diagnose_run(life: Life, robot: Performer) -> Diagnosis:
    """A run that does nothing else: check the robot against the folder's model, and write the result."""
    folder, operator = life.folder, life.operator

    def act(command: Array) -> Trial:
        trial = life.act(robot, command, DIAGNOSE)
        operator.doing("diagnosing")
        return trial

    operator.doing("diagnosing")
    logged = len(life.trials)
    found = diagnose(
        belief_from_json(folder.read_json(MODEL)),
        act,
        life.approach.seed,
        robot.physical,
        folder.settings["actions"],
        trials=life.trials[:],
        candidates=lambda: robot.candidates,
        limits=folder.parts.limits,
        say=operator.say,
    )
    if found.actions > logged:
        folder.set_aside(DIAGNOSIS, DIAGNOSED_MODEL, DIAGNOSED_URDF)
    write_diagnosis(folder, found)
    verdict = "Sure" if found.sure else "Could not tell"
    operator.conclude(
        f"{found.text}\n"
        f"{verdict} after {found.actions} action{'s' * (found.actions != 1)}.\n"
        f"The diagnosis is {folder.path / DIAGNOSIS}\n"
        f"The updated URDF is {folder.path / DIAGNOSED_URDF}"
    )
    return found


def diagnosis_to_json(diagnosis: Diagnosis) -> dict[str, Any]:
    plain = ("actions", "probability", "sound", "sure", "fit_error", "text")
    return {
        "findings": [asdict(finding) for finding in diagnosis.findings],
        **{name: getattr(diagnosis, name) for name in plain},
        "alternatives": [{"text": text, "probability": share} for text, share in diagnosis.alternatives],
    }


def write_diagnosis(folder: RunFolder, diagnosis: Diagnosis) -> None:
    """diagnosis.json is last, so a run that has it has the updated model too."""
    folder.write(DIAGNOSED_URDF, to_urdf(diagnosis.body))
    folder.write_json(DIAGNOSED_MODEL, belief_to_json(diagnosis.belief))
    folder.write_json(DIAGNOSIS, diagnosis_to_json(diagnosis))
