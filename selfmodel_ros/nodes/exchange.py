"""What `exploration` asks on `trials` and `estimation` answers on `models`, both as JSON in a String.

Each message is whole and latched, so start order, restarts and lost messages need no further protocol.
"""

import json
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from rclpy.node import Node
from std_msgs.msg import String

from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.nodes.shell import LATCHED
from selfmodel_ros.nodes.topic_robot import CLOSED, Closed
from selfmodel_ros.runs.folder import to_json
from selfmodel_ros.runs.model_file import belief_from_json, belief_to_json
from selfmodel_ros.runs.thinker import Approach

Wish = Literal["model", "check", "gaits", "nothing"]


@dataclass(frozen=True)
class Question:
    run: str
    approach: Approach
    trials: Sequence[Trial]
    wants: Wish
    belief: Belief | None = None  # the one to check, rehearse on or show; None while identifying
    rehearsal: dict[str, Any] | None = None  # the settings of the gait search

    @property
    def label(self) -> dict[str, Any]:
        """An answer repeats these fields of its question."""
        return {
            "run": self.run,
            "actions": len(self.trials),
            "wants": self.wants,
            "rehearsal": self.rehearsal,
        }

    def to_message(self) -> String:
        content = {
            **self.label,
            "approach": self.approach.to_json(),
            "trials": [_trial_to_json(trial) for trial in self.trials],
            "belief": self.belief and belief_to_json(self.belief),
        }
        return String(data=to_json(content))

    @classmethod
    def from_message(cls, message: String) -> Self:
        data = json.loads(message.data)
        return cls(
            data["run"],
            Approach.from_json(data["approach"]),
            [_trial_from_json(**trial) for trial in data["trials"]],
            data["wants"],
            data["belief"] and belief_from_json(data["belief"]),
            data["rehearsal"],
        )


def _trial_to_json(trial: Trial) -> dict[str, Any]:
    measured = trial.measured and [None if math.isnan(angle) else angle for angle in trial.measured]
    return {**vars(trial), "measured": measured}


def _trial_from_json(
    command: list, tilt: list | None, measured: list | None, phase: str, status: str
) -> Trial:
    angles = tuple(math.nan if angle is None else angle for angle in measured) if measured else None
    return Trial(tuple(command), (tilt[0], tilt[1]) if tilt else None, angles, phase, status)


class TopicThinker:
    """The `estimation` node as a Thinker. Call `begin` first; its other methods block a worker thread."""

    def __init__(self, node: Node) -> None:
        self._news = threading.Condition()
        self._answers: list[str] = []
        self._closed = False
        self._trials: Sequence[Trial] = ()
        self._belief: Belief | None = None
        self.waiting = False
        self._questions = node.create_publisher(String, "trials", LATCHED)
        node.create_subscription(String, "models", self._models_callback, LATCHED)

    @property
    def is_heard(self) -> bool:
        return self._questions.get_subscription_count() > 0

    def begin(self, run: str, approach: Approach) -> None:
        self._run, self._approach = run, approach

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify_all()

    def estimate(self, trials: Sequence[Trial]) -> Belief:
        self._trials, self._belief = trials, None
        return belief_from_json(self._ask("model")["model"])

    def check(self, belief: Belief, trials: Sequence[Trial]) -> dict[str, Any]:
        self._trials, self._belief = trials, belief
        return self._ask("check")["check"]

    def rehearse(self, belief: Belief, **settings: Any) -> list[Gait]:
        from selfmodel_ros.runs.gait_file import gaits_from_json

        self._belief = belief
        return gaits_from_json(self._ask("gaits", settings)["gaits"])

    def show(self, belief: Belief, trials: Sequence[Trial]) -> None:
        self._trials, self._belief = trials, belief
        self._publish("nothing")

    def _publish(self, wants: Wish, rehearsal: dict[str, Any] | None = None) -> Question:
        question = Question(self._run, self._approach, self._trials, wants, self._belief, rehearsal)
        self._questions.publish(question.to_message())
        return question

    def _ask(self, wants: Wish, rehearsal: dict[str, Any] | None = None) -> dict[str, Any]:
        label = self._publish(wants, rehearsal).label
        self.waiting = True
        while True:
            with self._news:
                self._news.wait_for(lambda: self._answers or self._closed)
                if self._closed:
                    raise Closed(CLOSED)
                answer = json.loads(self._answers.pop(0))
            if label.items() <= answer.items():
                break
        self.waiting = False
        if "error" in answer:
            error = SelfModelError(answer["error"])
            error.exit_code = answer["exit_code"]
            raise error
        return answer

    def _models_callback(self, message: String) -> None:
        with self._news:
            self._answers = [*self._answers[-3:], message.data]
            self._news.notify_all()
