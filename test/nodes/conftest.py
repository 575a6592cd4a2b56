"""The `graph` fixture: nodes as separate processes, in a ROS domain of the test's own."""

import fcntl
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from selfmodel_ros.nodes.table import Process

PATIENCE = 300  # s; a passing test may have to compile on a busy machine


class Child(subprocess.Popen):
    def __init__(self, command, log_path, **options):
        self._log_path = log_path
        with log_path.open("w") as log:
            super().__init__(command, stdout=log, stderr=subprocess.STDOUT, start_new_session=True, **options)

    @property
    def log(self):
        return self._log_path.read_text(encoding="utf-8")

    def nodes(self):
        """The process id of each node that this launch has started."""
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        lines = {int(child): Path(f"/proc/{child}/cmdline").read_text() for child in children}
        return {name: child for child, line in lines.items() for name in re.findall(r"nodes\.(\w+)", line)}

    def finish(self, signal_number=None):
        """The exit code, after sending the signal if one is given."""
        if signal_number is not None:
            self.send_signal(signal_number)
        return self.wait(PATIENCE)


class Graph:
    def __init__(self, folder, domain):
        self.folder, self.domain, self.children = folder, domain, []
        self.environment = {
            **os.environ,
            "ROS_DOMAIN_ID": str(domain),
            "ROS_LOG_DIR": str(folder / "ros_log"),
        }
        self._probe = None

    def start(self, *command):
        log = self.folder / f"process_{len(self.children)}.log"
        self.children.append(Child([*map(str, command)], log, env=self.environment, cwd=self.folder))
        return self.children[-1]

    def command(self, *words):
        """`selfmodel WORDS`."""
        return self.start(sys.executable, "-m", "selfmodel_ros", *words)

    def up(self, launch, **arguments):
        return self.command("up", launch, *(f"{name}:={value}" for name, value in arguments.items()))

    def node(self, name, **parameters):
        plain = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
        words = Process(name, plain).ros_arguments()
        return self.start(sys.executable, "-m", f"selfmodel_ros.nodes.{name}", "--ros-args", *words)

    def until(self, condition, *, alive=(), seconds=PATIENCE):
        """Wait for a true value and return it. It fails at once if one of the `alive` processes ends."""
        end = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < end, "waited in vain"
            assert all(child.poll() is None for child in alive) or condition(), "a process ended"
            time.sleep(0.05)
        return value

    @property
    def probe(self):
        """An rclpy node in the test's own process, spinning on a thread."""
        if self._probe is None:
            import rclpy
            from rclpy.executors import SingleThreadedExecutor
            from rclpy.signals import SignalHandlerOptions

            context = rclpy.Context()
            rclpy.init(
                args=[],
                context=context,
                domain_id=self.domain,
                signal_handler_options=SignalHandlerOptions.NO,
            )
            self._probe = rclpy.create_node("probe", context=context)
            self._executor = SingleThreadedExecutor(context=context)
            self._executor.add_node(self._probe)
            self._done = threading.Event()
            self._spinner = threading.Thread(target=self._spin, daemon=True)
            self._spinner.start()
        return self._probe

    def listen(self, kind, topic, qos=10):
        """A list that grows by each message."""
        messages = []
        self.probe.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, kind, topic, qos=10):
        """A publisher that already has a subscriber."""
        publisher = self.probe.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, service, data=None):
        """The answer of a Trigger service or, with `data`, of a SetBool one."""
        from std_srvs.srv import SetBool, Trigger

        kind, request = (
            (Trigger, Trigger.Request()) if data is None else (SetBool, SetBool.Request(data=data))
        )
        client = self.probe.create_client(kind, service)
        self.until(client.service_is_ready)
        answer = client.call_async(request)
        self.until(answer.done)
        return answer.result()

    def close(self):
        if self._probe is not None:
            self._done.set()
            self._spinner.join()
            self._probe.destroy_node()
            self._probe.context.shutdown()
        for child in self.children:
            child.send_signal(signal.SIGINT)  # a killed node would leave its shared memory behind
        for child in self.children:
            try:
                child.wait(30)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
            print(f"--- {' '.join(child.args)}\n{child.log}")  # pytest shows it for a failed test

    def _spin(self):
        while not self._done.is_set():
            self._executor.spin_once(timeout_sec=0.05)


@pytest.fixture
def graph(tmp_path):
    pytest.importorskip("rclpy", reason="ROS 2's rclpy is not installed")
    for domain in range(42, 60):
        with Path(tempfile.gettempdir(), f"selfmodel-test-domain-{os.getuid()}-{domain}").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            graph = Graph(tmp_path, domain)
            yield graph
            graph.close()
            return
    pytest.fail("every ROS domain for tests is in use")
