"""The `estimation` node: it answers `trials` with `models`, and shows the best of them.

It has no parameters and no files. All that it knows comes on the topic, so it can run on any computer.
"""

import sys
import threading
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Float64, Header, String
from visualization_msgs.msg import MarkerArray

from selfmodel_ros.body.urdf_out import to_urdf
from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.nodes.exchange import Question
from selfmodel_ros.nodes.markers import FRAME, markers_of
from selfmodel_ros.nodes.shell import LATCHED, OK, WARN
from selfmodel_ros.nodes.worker import WorkerNode, run_worker_node
from selfmodel_ros.runs.folder import to_json
from selfmodel_ros.runs.model_file import belief_to_json
from selfmodel_ros.runs.thinker import LocalThinker
from selfmodel_ros.runs.words import progress_text


class Estimation(WorkerNode):
    def __init__(self) -> None:
        super().__init__("estimation")
        self._inbox: list[String] = []
        self._news = threading.Event()
        self._thinkers: dict[str, LocalThinker] = {}
        self._belief: Belief | None = None
        self._image: Image | None = None
        self._urdf = self._urdf_for_transforms = ""
        self._seconds = 0.0
        self._models = self.create_publisher(String, "models", LATCHED)
        self._descriptions = self.create_publisher(String, "robot_description", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "markers", LATCHED)
        self._images = self.create_publisher(Image, "models_image", 1)
        self._figures = {
            name: self.create_publisher(Float64, name, LATCHED) for name in ("confidence", "fit_error")
        }
        self._transforms = self.create_client(SetParameters, "robot_state_publisher/set_parameters")
        self.create_subscription(String, "trials", self._trials_callback, LATCHED)
        self.create_timer(1.0, self._repeat)

    def work(self) -> None:
        while not self.closing.is_set():
            self._news.wait(0.5)
            self._news.clear()
            if self._inbox:
                self._answer(self._inbox.pop())
            elif self._belief and self._image is None and self._images.get_subscription_count():
                self._image = _image_of(self._belief)  # drawn only for a viewer, and only when idle

    def diagnose(self) -> list[DiagnosticStatus]:
        if (belief := self._belief) is None:
            return [self.status("model", OK, "no model yet")]
        values = {name: getattr(belief, name) for name in ("actions", "confidence", "fit_error", "noise")}
        level, text = (WARN, belief.doubt) if belief.doubt else (OK, progress_text(belief))
        return [self.status("model", level, text, {**values, "seconds": round(self._seconds, 3)})]

    def _answer(self, message: String) -> None:
        try:
            question = Question.from_message(message)
        except (ValueError, KeyError, TypeError) as error:
            self.get_logger().warning(
                f"ignored a message on `trials` that `exploration` did not send: {error!r}"
            )
            return
        start = time.perf_counter()
        belief: Belief | None
        try:
            belief, results = self._think(question)
        except SelfModelError as error:
            belief, results = question.belief, {"error": str(error), "exit_code": error.exit_code}
        self._seconds = time.perf_counter() - start
        answer = {**question.label, "model": belief and belief_to_json(belief), **results}
        self._models.publish(String(data=to_json(answer)))
        if belief is not None and belief != self._belief:
            self._show(belief)

    def _think(self, question: Question) -> tuple[Belief, dict[str, Any]]:
        if question.run not in self._thinkers:
            self._thinkers = {question.run: LocalThinker(question.approach)}
        thinker, belief = self._thinkers[question.run], question.belief
        if belief is None:
            return thinker.estimate(question.trials), {}
        if question.wants == "check":
            return belief, {"check": thinker.check(belief, question.trials)}
        if question.wants == "gaits":
            from selfmodel_ros.runs.gait_file import gaits_to_json

            return belief, {"gaits": gaits_to_json(thinker.rehearse(belief, **question.rehearsal or {}))}
        return belief, {}

    def _show(self, belief: Belief) -> None:
        self._belief, self._image, self._urdf = belief, None, to_urdf(belief.best)
        self._descriptions.publish(String(data=self._urdf))
        self._markers.publish(markers_of(belief))

    def _repeat(self) -> None:
        """rqt's plots and image view take no latched messages, so they get a stream."""
        if self._belief is not None:
            for name, publisher in self._figures.items():
                publisher.publish(Float64(data=float(getattr(self._belief, name))))
        if (image := self._image) is not None:
            image.header = Header(frame_id=FRAME, stamp=self.get_clock().now().to_msg())
            self._images.publish(image)
        # robot_state_publisher takes its URDF as a parameter, and not from the topic.
        if not self._transforms.service_is_ready():
            self._urdf_for_transforms = ""
        elif self._urdf != self._urdf_for_transforms:
            self._urdf_for_transforms = self._urdf
            description = Parameter("robot_description", value=self._urdf).to_parameter_msg()
            self._transforms.call_async(SetParameters.Request(parameters=[description]))

    def _trials_callback(self, message: String) -> None:
        self._inbox[:] = [message]
        self._news.set()


def _image_of(belief: Belief) -> Image:
    from selfmodel_ros.report.picture import picture

    pixels = picture(belief)
    height, width, _ = pixels.shape
    image = Image(height=height, width=width, encoding="rgb8", step=3 * width)
    image.data.frombytes(pixels.tobytes())  # the field's setter would check each byte in Python
    return image


def main() -> int:
    return run_worker_node(Estimation)


if __name__ == "__main__":
    sys.exit(main())
