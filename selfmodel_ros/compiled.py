"""The one way to declare a Numba kernel, and the threads that run kernels."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from selfmodel_ros\.([\w.]+) import", re.MULTILINE)
# Not "nnan" or "ninf": kernels must still be able to see a value that is not finite.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "nsz", "arcp"}}
_PIECE: dict[str, Any] = dict.fromkeys(("no_cpython_wrapper", "no_cfunc_wrapper", "forceinline"), True)
_PIECE["_nrt"] = False


@cache
def _fingerprint(source: Path) -> str:
    """A hash of a file and all that it imports from this package; Numba watches only the file itself."""
    text = source.read_text(encoding="utf-8")
    imported = (_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(text))
    hashes = [_fingerprint(path) for path in imported if path.is_file()]
    return hashlib.sha256("".join([text, *hashes]).encode()).hexdigest()[:16]


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code in the user's cache folder."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    root = Path(chosen) if chosen else platformdirs.user_cache_path("selfmodel_ros")
    numba.config.CACHE_DIR = str(root / _fingerprint(Path(function.__code__.co_filename)))  # type: ignore[attr-defined]
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)  # type: ignore[return-value]
    finally:
        numba.config.CACHE_DIR = chosen  # type: ignore[attr-defined]


def inner(function: Function) -> Function:
    """A piece of a kernel. Python cannot call it and it cannot allocate, which spares reference counting."""
    return numba.njit(**_PIECE, **_OPTIONS)(function)


def thread_count() -> int:
    """The cores that this process may use. Worker pools such as joblib's lower it through Numba's setting."""
    cores: int = numba.config.NUMBA_DEFAULT_NUM_THREADS  # type: ignore[attr-defined]
    return int(os.environ.get("NUMBA_NUM_THREADS", cores))


def in_threads(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Run kernels on all cores. No thread outlives the call, so forks are safe."""
    if min(len(items), thread_count()) <= 1:
        return [task(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(task, items))


class _Announcer(event.Listener):
    """Explains the pause, once, when a kernel of ours is not in the cache."""

    announced = False

    def on_start(self, happening: Any) -> None:
        if not self.announced and happening.data["dispatcher"].py_func.__module__.startswith("selfmodel_ros"):
            self.announced = True
            print("Compiling for this computer; later runs reuse the result.", file=sys.stderr, flush=True)

    def on_end(self, happening: Any) -> None:
        """Numba requires both halves of a listener."""


event.register("numba:compile", _Announcer())
