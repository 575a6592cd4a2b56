"""All that decides a study's numbers."""

import hashlib
from dataclasses import dataclass

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import METHODS
from selfmodel_ros.modeling.paper.variants import CYCLES, VARIANTS, candidate_actions

TRIALS = 30
ORDER = (*VARIANTS, *(method for method in METHODS if method not in VARIANTS))


@dataclass(frozen=True)
class Plan:
    """Trial t of every method has the seed `seed` + t − 1, and so the same robot: comparisons are paired."""

    truth: Body
    parts: PartSet  # all that the methods are told
    methods: tuple[str, ...] = ORDER
    trials: int = TRIALS
    actions: int = CYCLES
    seed: int = 0
    physics: str = "statics"
    recording: tuple[Trial, ...] | None = None  # stands in for the simulated robot
    ideal: bool = False  # the simulated robot is built without errors, and its sensor has no noise

    def __post_init__(self) -> None:
        if len(self.parts) != len(self.truth):
            raise BadInput(
                f"the parts file has {len(self.parts)} parts and the true body {len(self.truth)}; "
                "give the parts of that body, or leave out --parts"
            )
        for method in self.methods:
            if method not in ORDER:
                raise BadInput(f"unknown method {method!r}; choose among {', '.join(ORDER)}")
            if (most := self._most_actions(method)) < self.actions:
                raise BadInput(
                    f"method {method} has only {most} actions to choose from here, not {self.actions}; "
                    f"give --actions {most} or fewer"
                )

    def _most_actions(self, method: str) -> int:
        if self.recording is not None:
            commands = [trial.command for trial in self.recording]
            return len(set(commands) if method in VARIANTS else commands)
        return len(candidate_actions(self.parts, VARIANTS[method], 0)) if method in VARIANTS else self.actions

    @property
    def recording_hash(self) -> str | None:
        """Tells whether a resumed study still has the same readings, without keeping a copy."""
        if self.recording is None:
            return None
        rows = [(trial.command, trial.tilt, trial.measured, trial.ok) for trial in self.recording]
        return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]
