"""The life cycle's first stage, the same for commands and nodes: act, log, estimate, until sure."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.trial import Trial
from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief, most_actions
from selfmodel_ros.modeling.methods import make_explorer
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.runs.folder import MODEL, URDF, RunFolder
from selfmodel_ros.runs.model_file import belief_from_json, belief_to_json, summary
from selfmodel_ros.runs.operator import Operator
from selfmodel_ros.runs.thinker import Approach, LocalThinker, Thinker
from selfmodel_ros.runs.words import body_text, pose_text, verdict_text

IDENTIFY = "identify"
HISTORY, UNDER_WAY = "history.json", "under_way.json"


class Life:
    """A run in progress. All its state is in the folder, so a new Life on the same folder carries on."""

    def __init__(self, folder: RunFolder, operator: Operator, thinker: Thinker | None = None) -> None:
        self.folder, self.operator = folder, operator
        self.approach = Approach.from_json(folder.settings)
        self.thinker = thinker or LocalThinker(self.approach)
        self.trials = folder.trials()
        self._history = folder.read_json(HISTORY)["history"] if folder.has(HISTORY) else []
        if folder.has(UNDER_WAY):
            action = folder.read_json(UNDER_WAY)
            if action["row"] > len(self.trials):
                self.log(Trial(tuple(action["command"]), None, None, action["phase"], "interrupted"))
            folder.remove(UNDER_WAY)

    def log(self, trial: Trial) -> None:
        self.folder.add_trials([trial])
        self.trials.append(trial)
        self.operator.tried(len(self.trials), trial)

    def act(self, robot: Performer, command: ArrayLike, phase: str) -> Trial:
        """Perform an action once the operator allows it. Its trial is on disk when this returns."""
        while True:
            self.operator.permit(f"move to {pose_text(np.asarray(command))}")
            self.operator.doing(f"performing action {len(self.trials) + 1}")
            if robot.physical:  # an action that takes the computer down with it must not be tried again
                action = {"row": len(self.trials) + 1, "command": command, "phase": phase}
                self.folder.write_json(UNDER_WAY, action)
            try:
                trial = robot.perform(command, phase)
            except Halted as halted:
                self.operator.revive(halted)
                continue
            self.log(trial)
            self.folder.remove(UNDER_WAY)
            return trial

    def identify(self, robot: Performer) -> Belief:
        """Take the run's number of actions, or else act until sure; then write the model."""
        wanted = self.folder.settings["actions"]
        limit = wanted or most_actions(len(self.approach.parts))

        def is_enough(belief: Belief) -> bool:
            return belief.actions >= limit or (not wanted and belief.sure and not belief.doubt)

        stored = self.stored_model()
        if stored and (is_enough(stored) or any(trial.phase != IDENTIFY for trial in self.trials)):
            return self._announce(stored)
        explorer = make_explorer(**vars(self.approach))
        belief = self._estimate()
        while not is_enough(belief):
            self.operator.doing(f"choosing action {len(self.trials) + 1}")
            try:
                command = explorer.choose(belief, self.trials, robot.candidates)
            except CouldNotTell as error:
                self.operator.say(f"Stopping: {error}")
                break
            self.act(robot, command, IDENTIFY)
            belief = self._estimate()
        return self._announce(stored if stored and stored.actions == belief.actions else self._keep(belief))

    def fit(self, trials: Sequence[Trial]) -> Belief:
        """Explain a finished recording."""
        self.folder.add_trials(trials[len(self.trials) :])
        self.trials += trials[len(self.trials) :]
        stored = self.stored_model()
        finished = stored is not None and stored.actions == len(self.trials)
        return self._announce(stored if stored and finished else self._keep(self._estimate()))

    def adopt(self, belief: Belief) -> Belief:
        """Begin from a body that is already known."""
        belief = self.stored_model() or self._keep(replace(belief, actions=0))
        self.thinker.show(belief, self.trials)
        return belief

    def stored_model(self) -> Belief | None:
        return belief_from_json(self.folder.read_json(MODEL)) if self.folder.has(MODEL) else None

    def _estimate(self) -> Belief:
        self.operator.doing(f"fitting {len(self.trials)} trials")
        start = time.perf_counter()
        belief = self.thinker.estimate(self.trials)
        earlier = [entry for entry in self._history if entry["actions"] < belief.actions]
        self._history = [*earlier, {**summary(belief), "seconds": round(time.perf_counter() - start, 3)}]
        self.folder.write_json(HISTORY, {"history": self._history})
        self.operator.believed(belief)
        return belief

    def _keep(self, belief: Belief) -> Belief:
        record = {**belief_to_json(belief), "history": self._history, "predicted": [], "check": None}
        if self.trials:
            self.operator.doing("checking the model in PyBullet")
            record["check"] = self.thinker.check(belief, self.trials)
            commands = np.array([trial.command for trial in self.trials])
            record["predicted"] = Statics().tilts([belief.best], commands)[0]
        self.folder.set_aside(MODEL, URDF)
        self.folder.write(URDF, to_urdf(belief.best))
        self.folder.write_json(MODEL, record)  # last: a run that has this file has finished identifying
        return belief

    def _announce(self, belief: Belief) -> Belief:
        lines = [body_text(belief), verdict_text(belief)]
        if check := self.folder.read_json(MODEL)["check"]:
            lines.append(check["text"])
        lines.append(f"The URDF is {self.folder.path / URDF}")
        self.thinker.show(belief, self.trials)
        self.operator.conclude("\n".join(lines))
        return belief
