"""PyBullet, loaded quietly."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from selfmodel_ros.errors import SelfModelError


@contextmanager
def _silenced() -> Iterator[None]:
    """PyBullet's C code prints its build time, past Python's own streams."""
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    sink = os.open(os.devnull, os.O_WRONLY)
    try:
        for descriptor in saved:
            os.dup2(sink, descriptor)
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)
        os.close(sink)


class NoPyBullet(SelfModelError):
    """PyBullet is optional: a caller that can do without it catches this around its import."""


try:
    with _silenced():
        import pybullet
except ImportError:
    raise NoPyBullet(
        "this needs PyBullet, which is not installed; run `pip install pybullet` (it may compile for minutes)"
    ) from None

__all__ = ["NoPyBullet", "pybullet"]
