"""A legged robot works out its own body from two tilt angles."""

from importlib import import_module
from typing import Any

# Exports load on first use, so that `--help` and the hardware nodes import neither Numba nor PyBullet.
_EXPORTS = {
    "BadInput": "errors",
    "Body": "body.model",
    "CouldNotTell": "errors",
    "SelfModeler": "modeling.self_modeler",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
