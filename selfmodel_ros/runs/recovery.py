"""The life cycle's later stages: walk, notice damage, name it, and rehearse a new gait."""

from collections.abc import Callable, Sequence

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.noticing import Noticer
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.robot import Robot
from selfmodel_ros.runs.diagnosis import (
    DIAGNOSE,
    DIAGNOSED_MODEL,
    DIAGNOSED_URDF,
    DIAGNOSIS,
    diagnose,
    noticer_for,
    watch,
    write_diagnosis,
)
from selfmodel_ros.runs.gait_file import GAIT, gaits_from_json, gaits_to_json
from selfmodel_ros.runs.life import Life
from selfmodel_ros.runs.model_file import belief_from_json, belief_to_json
from selfmodel_ros.runs.walking import walk

RECOVERED_GAIT, STATE = "gait_recovered.json", "recovery.json"
# A fault that the body may have caused. The others, such as a flat battery, say nothing about it.
BODILY = ("tilt", "tipped", "overload", "silent")


class Recovery:
    """Keeps an identified robot walking. Like Life, it carries on from whatever the folder holds."""

    def __init__(self, life: Life, robot: Robot, belief: Belief, effort: float = 1.0) -> None:
        self.life, self.robot, self.belief = life, robot, belief
        self._folder, self._operator = life.folder, life.operator
        self._effort = effort
        self._noticer: Noticer | None = None  # it lasts as long as the gaits do
        self._identified = body_hash(belief.best)
        self._explained = belief.actions  # the rows of the log that `belief` accounts for
        if self._folder.has(STATE):
            state = self._folder.read_json(STATE)
            self._explained, self.belief = state["explained"], belief_from_json(state["model"])

    @property
    def is_changed(self) -> bool:
        return body_hash(self.belief.best) != self._identified

    @property
    def is_diagnosing(self) -> bool:
        """The log holds evidence that no diagnosis has explained yet."""
        return len(self.life.trials) > self._explained

    def gaits(self, directions: Sequence[str]) -> list[Gait]:
        """For the body as it is now believed to be. They are rehearsed once, then read from the folder."""
        name = RECOVERED_GAIT if self.is_changed else GAIT
        wanted = {"body_hash": body_hash(self.belief.best), "asked_for": list(directions)}
        stored = self._folder.read_json(name) if self._folder.has(name) else {}
        stored.setdefault("asked_for", wanted["asked_for"])  # the user's own gaits serve as they are
        if wanted.items() <= stored.items():
            gaits = gaits_from_json(stored)
        else:
            self._noticer = None
            self._operator.doing("rehearsing gaits")
            self._operator.say(f"Rehearsing on the model: {', '.join(directions)}")
            gaits = self.life.thinker.rehearse(self.belief, directions=list(directions), effort=self._effort)
            calibration = self._folder.settings["calibration"]
            self._folder.set_aside(name)
            self._folder.write_json(name, {**gaits_to_json(gaits), **wanted, "calibration": calibration})
            self._operator.conclude(
                f"Found {', '.join(map(str, gaits))}. The gait is {self._folder.path / name}"
            )
        self.life.thinker.show(self.belief, self.life.trials)
        return gaits

    def walk(self, gaits: Sequence[Gait], velocity: Callable[[], Vector], until: Callable[[], bool]) -> str:
        """Follow the velocity. Returns what was noticed, or nothing if `until` came first."""
        if self._noticer is None:
            self._noticer = noticer_for(self.belief, gaits, self.robot.physical)
        noticer = self._noticer
        self._operator.permit("walk with the new gait" if self.is_changed else "walk")
        self._operator.watching(noticer)
        alarmed = watch(self.robot, noticer)
        while True:
            self._operator.doing("walking")
            try:
                self.robot.recover()
                self.robot.move(self.robot.flat)  # legs that sagged without torque would look like a fault
                fault = walk(
                    self.robot, gaits, self.belief, velocity, lambda: alarmed() or until(), self._operator.say
                )
            except Halted as halted:
                fault = halted.fault
            if fault is None or fault.kind in BODILY:
                break
            if not fault.passing:
                self._operator.revive(Halted(fault))
        if fault is not None:
            self.life.log(Trial(tuple(self.robot.flat.tolist()), None, None, DIAGNOSE, fault.status))
        if alarm := fault.message if fault else noticer.alarm:
            self._operator.alarmed(alarm)
        return alarm

    def diagnose(self) -> None:
        """Find what has changed, and believe it. Raises CouldNotTell rather than walk on a guess."""
        life = self.life

        def act(command: Array) -> Trial:
            trial = life.act(self.robot, command, DIAGNOSE)
            life.thinker.show(self.belief, life.trials)
            self._operator.doing("diagnosing")
            return trial

        self._operator.pause()
        self._operator.permit("begin the diagnosis")
        self._operator.doing("diagnosing")
        approach, evidence = life.approach, life.trials[self._explained :]
        found = diagnose(
            self.belief, act, approach.seed, approach.guarded, trials=evidence, limits=self.robot.limits
        )
        self._operator.pause()
        self._folder.set_aside(DIAGNOSIS, DIAGNOSED_MODEL, DIAGNOSED_URDF)
        write_diagnosis(self._folder, found)
        if not found.sure or any(finding.kind == "unexplained" for finding in found.findings):
            raise CouldNotTell(f"{found.text} Check the robot, or identify it afresh")
        self.belief, self._explained = found.belief, len(life.trials)
        # With its own copy of the model: a later diagnosis that cannot tell replaces the diagnosed one.
        self._folder.write_json(STATE, {"explained": self._explained, "model": belief_to_json(self.belief)})
        if self._noticer and not found.findings:
            self._noticer.excuse()
        else:
            self._noticer = None
        self._operator.alarmed("")
        self._operator.conclude(f"{found.text} The updated URDF is {self._folder.path / DIAGNOSED_URDF}")
