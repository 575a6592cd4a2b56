"""Playing a fixed list of actions. A physical robot performs only those that are expected to be safe."""

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief, most_actions
from selfmodel_ros.modeling.methods import make_explorer
from selfmodel_ros.physics.forecast import safe
from selfmodel_ros.robots.robot import Performer
from selfmodel_ros.runs.life import IDENTIFY, Life

RECORD, UNSAFE = "record", "unsafe"


def record(life: Life, robot: Performer, actions: Array, known: Belief | None = None) -> None:
    """Each action gets one row, in the list's order, after those that the log already has."""
    guard = _Guard(life, robot, known) if robot.physical or known else None
    for action in actions[sum(trial.phase == RECORD for trial in life.trials) :]:
        if guard is None or guard.allows(action):
            life.act(robot, action, RECORD)
        else:
            life.log(Trial(tuple(action.tolist()), None, None, RECORD, UNSAFE))


class _Guard:
    """While it knows the body too little to allow an action, it takes small ones of its own."""

    def __init__(self, life: Life, robot: Performer, known: Belief | None) -> None:
        self._life, self._robot, self._is_given = life, robot, known is not None
        self._belief = known or self._estimate()

    def allows(self, action: Array) -> bool:
        life = self._life
        while not safe(self._belief.ensemble + self._belief.guard, action[None])[0]:
            if self._is_given or (self._belief.actions == len(life.trials) and not self._explore()):
                return False
            self._belief = self._estimate()
        return True

    def _explore(self) -> bool:
        life = self._life
        taken = sum(trial.phase == IDENTIFY for trial in life.trials)
        if self._belief.sure or taken >= most_actions(len(life.approach.parts)):
            return False
        try:
            action = make_explorer(**vars(life.approach)).choose(self._belief, life.trials)
        except CouldNotTell:
            return False
        life.act(self._robot, action, IDENTIFY)
        return True

    def _estimate(self) -> Belief:
        self._life.operator.doing("judging what is safe")
        return self._life.thinker.estimate(self._life.trials)
