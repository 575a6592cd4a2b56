"""One action and what came of it."""

from dataclasses import dataclass

OK = "ok"


@dataclass(frozen=True)
class Trial:
    """Angles are in radians. Only a trial whose status is OK has a tilt, and only such a trial is fitted."""

    command: tuple[float, ...]
    tilt: tuple[float, float] | None  # roll, pitch
    measured: tuple[float, ...] | None = None  # the joints' own readings; NaN for a silent servo
    phase: str = "identify"
    status: str = OK  # else why the action was abandoned

    @property
    def ok(self) -> bool:
        return self.status == OK
