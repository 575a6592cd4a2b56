"""The heavy computing of a run. It needs no robot and no disk, so it may be on another computer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from typing import Any, Protocol, Self

import numpy as np

from selfmodel_ros.body.body_json import parts_from_json, parts_to_json
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.methods import make_estimator
from selfmodel_ros.physics.backend import open_backend

CHECKED_POSES = 40  # PyBullet takes up to a tenth of a second for each
AGREEMENT = math.radians(2)


@dataclass(frozen=True)
class Approach:
    """What an estimator and an explorer are made from. It holds nothing of the true body."""

    parts: PartSet
    method: str = "default"
    seed: int = 0
    physics: str = "statics"
    guarded: bool = False  # every action must pass `forecast.safe`

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "parts": parts_to_json(self.parts)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Also reads run.json."""
        parts = parts_from_json(data["parts"])
        return cls(parts, data["method"], data["seed"], data["physics"], data.get("guarded", False))


class Thinker(Protocol):
    def estimate(self, trials: Sequence[Trial]) -> Belief:
        """Answer the whole log."""

    def check(self, belief: Belief, trials: Sequence[Trial]) -> dict[str, Any]:
        """Do PyBullet and the statics solver agree on how the best body rests? The `check` of model.json."""

    def rehearse(self, belief: Belief, **settings: Any) -> list[Gait]:
        """Search for gaits; the settings are `directions` and `effort`."""

    def show(self, belief: Belief, trials: Sequence[Trial]) -> None:
        """This is the body and the log now, and there is nothing to think about."""


class LocalThinker:
    def __init__(self, approach: Approach) -> None:
        self.approach = approach
        self._estimator = make_estimator(**vars(approach))

    def estimate(self, trials: Sequence[Trial]) -> Belief:
        return self._estimator.update(trials)

    def check(self, belief: Belief, trials: Sequence[Trial]) -> dict[str, Any]:
        rows = [row for row, trial in enumerate(trials, 1) if trial.ok]
        rows = rows[:: math.ceil(len(rows) / CHECKED_POSES) or 1]
        if not rows:
            return _check("PyBullet did not check this model: no action gave a reading.")
        if find_spec("pybullet") is None:
            return _check("PyBullet did not check this model: it is not installed (pip install pybullet).")
        actions = np.array([trials[row - 1].command for row in rows])
        ours, theirs = (
            open_backend(name).tilts([belief.best], actions)[0] for name in ("statics", "pybullet")
        )
        gaps = np.abs(ours - theirs).max(axis=1)
        worst = f"{np.degrees(gaps.max()):.1f}°"
        if apart := [row for row, gap in zip(rows, gaps, strict=True) if not gap <= AGREEMENT]:
            text = (
                f"PyBullet disagrees with the solver on {len(apart)} of {len(rows)} poses of this model,"
                f" by up to {worst} (action {', '.join(map(str, apart))})."
            )
        else:
            text = f"PyBullet agrees with the solver on all {len(rows)} poses of this model, within {worst}."
        return _check(text, len(rows), apart, float(gaps.max()))

    def rehearse(self, belief: Belief, **settings: Any) -> list[Gait]:
        from selfmodel_ros.runs.rehearsal import rehearse

        return rehearse(belief, seed=self.approach.seed, **settings)

    def show(self, belief: Belief, trials: Sequence[Trial]) -> None:
        """Nobody else is looking."""


def _check(text: str, poses: int = 0, disagreeing: Sequence[int] = (), worst: float = 0.0) -> dict[str, Any]:
    return {
        "physics": "pybullet",
        "poses": poses,
        "disagreeing": [*disagreeing],
        "worst": worst,
        "text": text,
    }
