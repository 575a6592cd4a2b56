"""The `exploration` node: the life cycle over topics. It alone commands the motors and writes the run."""

import sys
import threading
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist

from selfmodel_ros.errors import COULD_NOT_TELL, DONE, BadInput
from selfmodel_ros.gait.cycle import DIRECTIONS
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.nodes.arguments import AUTOSTART, EXPLORATION
from selfmodel_ros.nodes.exchange import TopicThinker
from selfmodel_ros.nodes.gate import Gate
from selfmodel_ros.nodes.run_request import RunRequest
from selfmodel_ros.nodes.shell import WARN
from selfmodel_ros.nodes.sim_stage import SimStage
from selfmodel_ros.nodes.topic_robot import TopicRobot
from selfmodel_ros.nodes.worker import WorkerNode, run_worker_node
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.life import Life
from selfmodel_ros.runs.model_file import is_trusted
from selfmodel_ros.runs.story import tell_story
from selfmodel_ros.runs.thinker import Approach

if TYPE_CHECKING:
    from selfmodel_ros.runs.recovery import Recovery
    from selfmodel_ros.runs.walking import CommandedVelocity


class Exploration(WorkerNode):
    def __init__(self) -> None:
        super().__init__("exploration")
        self.given: dict[str, Any] = {
            argument.name: argument.checked(self.parameter(argument.name, argument.default, argument.help))
            for argument in EXPLORATION
        }
        self._request = RunRequest(self.given)
        self._folder = self._request.open_folder() if self._request.resumes else None
        self._velocity: CommandedVelocity | None = None
        self._steered = threading.Event()
        self.robot, self.thinker = TopicRobot(self), TopicThinker(self)
        autostart = self.parameter("autostart", not self._request.physical, AUTOSTART.help)
        if self._request.physical and self._request.is_restart:
            autostart = False  # whatever repeats the command line is not a person beside the robot
        self.gate = Gate(self, self.robot, self._request.physical, autostart, self.given["confirm"])
        self._stage = SimStage(self) if self.given["mode"] == "story" else None
        self._velocity_topic = self.create_subscription(
            Twist, "cmd_vel", self._velocity_callback, 1
        ).topic_name

    def work(self) -> int | None:
        self.gate.doing("waiting for the driver and the IMU")
        while not self.robot.connect(timeout=10):
            self.get_logger().warning("still waiting for the driver's joint_states and the imu node's tilt")
        joints, parts = len(self.robot.limits), len(self._request.parts)
        if joints != parts:
            raise BadInput(f"the driver has {joints} joints, but there are {parts} parts; give its own")
        if not (self._request.has_model or self.given["confirm"]):
            self.gate.permit("begin")  # before any thinking, so that the operator is not kept waiting
        folder = self._folder or self._request.open_folder()  # a robot that is never started leaves none
        self.say(
            f"The run is in {folder.path}; to carry on after an interruption, give resume:={folder.path}"
        )
        self.thinker.begin(folder.settings["id"], Approach.from_json(folder.settings))
        life = Life(folder, self.gate, self.thinker)
        belief = life.adopt(self._request.known) if self._request.known else life.identify(self.robot)
        try:
            could_tell = is_trusted(belief) and self._live(life, belief)
        finally:
            if not self.closing.is_set():
                self.gate.rest()
                self._report(folder)
        self.gate.doing("finished" if could_tell else "could not tell")
        if self.given["exit_when_done"]:
            return DONE if could_tell else COULD_NOT_TELL
        self.say("Finished. The topics stay up until Ctrl-C.")
        return None

    def _live(self, life: Life, belief: Belief) -> bool:
        """What the robot does once it knows its body; False if a diagnosis could not tell."""
        given = self.given
        if given["mode"] == "diagnose":
            from selfmodel_ros.runs.diagnosis import diagnose_run

            found = diagnose_run(life, self.robot)
            self.thinker.show(found.belief, life.trials)
            return found.sure
        if given["mode"] == "play":
            from selfmodel_ros.runs.play import play_in_run

            play_in_run(
                life.folder,
                self.gate,
                self.robot,
                belief,
                rule=given["rule"],
                seconds=given["seconds"],
                until=self.closing.is_set,
            )
        elif given["mode"] != "identify":
            from selfmodel_ros.runs.recovery import Recovery

            recovery = Recovery(life, self.robot, belief, given["effort"])
            if self._stage is None or self._tell_story(recovery, self._stage):
                self._walk(recovery)
        return True

    def _tell_story(self, recovery: "Recovery", stage: SimStage) -> bool:
        """True if somebody then wants the robot to walk on."""
        tell_story(recovery, stage.lose_leg, stage.where)
        if self.given["exit_when_done"]:
            return False
        self._report(recovery.life.folder)
        self.gate.doing("finished")
        self.say(f"Finished. Ctrl-C ends the launch; a message on {self._velocity_topic} makes it walk on.")
        self._steered.clear()
        self._steered.wait()
        return True

    def _walk(self, recovery: "Recovery") -> None:
        from selfmodel_ros.runs.walking import CommandedVelocity

        self.gate.pause()
        self._velocity = CommandedVelocity()
        while not self.closing.is_set():
            if recovery.is_diagnosing:
                recovery.diagnose()
            gaits = recovery.gaits(list(DIRECTIONS))
            if self.given["exit_when_done"]:
                return
            self._report(recovery.life.folder)
            self.say(f"Ready to follow {self._velocity_topic}.")
            if recovery.walk(gaits, self._velocity, self.closing.is_set):
                recovery.diagnose()

    def _report(self, folder: RunFolder) -> None:
        from selfmodel_ros.report.html import write_report

        self.gate.doing("writing the report")
        self.say(f"The report is {write_report(folder.path)}")

    def diagnose(self) -> list[DiagnosticStatus]:
        statuses = self.gate.statuses()
        if self.thinker.waiting and not self.thinker.is_heard:
            text = (
                "waiting for the estimation node; start it here or on another computer, in the same namespace"
            )
            self.get_logger().warning(text, throttle_duration_sec=30, skip_first=True)
            statuses.append(self.status("estimation", WARN, text))
        return statuses

    def close(self) -> None:
        self.closing.set()
        self.robot.close()
        self.thinker.close()
        super().close()

    def _velocity_callback(self, message: Twist) -> None:
        self._steered.set()
        if self._velocity is not None:
            self._velocity.tell(message.linear.x, message.linear.y, message.angular.z)


def main() -> int:
    return run_worker_node(Exploration)


if __name__ == "__main__":
    sys.exit(main())
