"""A node whose long work runs on a thread, so that callbacks only store and services return at once."""

import os
import sys
import threading
import traceback
from collections.abc import Callable

from selfmodel_ros.errors import FAILED, SelfModelError
from selfmodel_ros.nodes.shell import ShellNode, run_node


class WorkerNode(ShellNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.closing = threading.Event()
        self.worker = threading.Thread(target=self._work_and_finish, daemon=True)

    def work(self) -> int | None:
        """An exit code ends the node. None leaves it up, for its topics."""
        raise NotImplementedError

    def say(self, text: str) -> None:
        for line in text.splitlines():
            self.get_logger().info(line)

    def close(self) -> None:
        self.closing.set()
        self.worker.join(0.5)  # it may be deep in a kernel, and every file is whole at any moment

    def _work_and_finish(self) -> None:
        try:
            if (exit_code := self.work()) is not None:
                self.finish(exit_code)
        except Exception as error:
            if not self.closing.is_set():
                expected = isinstance(error, SelfModelError | OSError)
                self.get_logger().fatal(str(error) if expected else traceback.format_exc())
                self.finish(getattr(error, "exit_code", FAILED))


def run_worker_node(make: Callable[[], WorkerNode]) -> int:
    """As `run_node`, but without waiting for a search that is still running."""

    def started() -> WorkerNode:
        node = make()
        node.worker.start()
        return node

    exit_code = run_node(started)
    if threading.active_count() > 1:  # Python would join the search's thread pool, for up to minutes
        sys.stdout.flush()
        os._exit(exit_code)
    return exit_code
