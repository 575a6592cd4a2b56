"""The person beside the robot, as the life cycle sees them."""

from typing import TYPE_CHECKING

from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.fault import Halted

if TYPE_CHECKING:
    from selfmodel_ros.modeling.diagnosis.noticing import Noticer


class Operator:
    """This one shows nothing and allows everything. A terminal or a node overrides what it can do."""

    def doing(self, activity: str) -> None:
        """What the run is busy with, until the next call."""

    def say(self, text: str) -> None:
        """A remark on the way."""

    def conclude(self, text: str) -> None:
        """A result."""

    def tried(self, number: int, trial: Trial) -> None:
        """A trial has reached the disk."""

    def believed(self, belief: Belief) -> None:
        """The estimator has answered."""

    def watching(self, noticer: "Noticer") -> None:
        """From now on, this compares the robot with its model."""

    def alarmed(self, alarm: str) -> None:
        """The robot is not as its model says. An empty text ends the alarm."""
        if alarm:
            self.conclude(f"Noticed: {alarm}")

    def permit(self, step: str) -> None:
        """Return once the robot may take this step."""

    def pause(self) -> None:
        """A person should look at a physical robot before it takes another step."""

    def revive(self, halted: Halted) -> None:
        """Return once the robot has torque again, or raise."""
        raise halted
