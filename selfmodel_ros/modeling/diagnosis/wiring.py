"""Which servo id moves which part, and which way, where that is more wrong than a few faults can say."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selfmodel_ros.body.damage import Damage
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.physics.statics import Statics

MISWIRED = 0.01  # the prior of all such wirings together
CHAINS, STEPS_A_PART = 32, 24  # of the annealing
HOTTEST, COLDEST = 0.4, 0.03  # nats for each reading
MISS = math.radians(4)  # the scale of a reading's error while searching
LATEST = 16  # readings that the search looks at


@dataclass(frozen=True)
class Wiring:
    """Part i + 1 is moved by `signs[i]` times the command at index `servos[i]`."""

    servos: tuple[int, ...]
    signs: tuple[int, ...]

    @classmethod
    def as_modelled(cls, count: int) -> Self:
        return cls(tuple(range(count)), (1,) * count)

    def to_parts(self, angles: ArrayLike) -> Array:
        """From (..., n) angles by servo to the commands that would do the same on the model."""
        return np.take(angles, self.servos, axis=-1) * self.signs

    def to_servos(self, angles: Array) -> Array:
        return (angles * self.signs)[..., np.argsort(self.servos)]

    def undone(self, trial: Trial) -> Trial:
        """The trial as a rightly wired robot would have logged it."""
        kind, _, joint = trial.status.partition(" joint_")
        parts = {str(servo + 1): part for part, servo in enumerate(self.servos, 1)}
        return replace(
            trial,
            command=tuple(self.to_parts(trial.command).tolist()),
            measured=trial.measured and tuple(self.to_parts(trial.measured).tolist()),
            status=f"{kind} joint_{parts[joint]}" if joint in parts else trial.status,
        )

    def including(self, faults: Iterable[Damage]) -> "Wiring":
        """With the swaps and reversals that were found after this wiring was undone."""
        order, flips = np.arange(len(self.servos)), np.ones(len(self.servos), dtype=int)
        for fault in faults:
            if fault.kind == "swapped":
                order[[fault.part - 1, fault.other - 1]] = fault.other - 1, fault.part - 1
            elif fault.kind == "reversed":
                flips[fault.part - 1] = -1
        servos, signs = np.take(self.servos, order), np.take(self.signs, order) * flips
        return Wiring(tuple(servos.tolist()), tuple(signs.tolist()))

    def faults(self) -> list[Damage]:
        """Applied in this order, they wire the model in this way."""
        faults = [Damage(part, "reversed") for part, sign in enumerate(self.signs, 1) if sign < 0]
        wanted = list(self.servos)  # of the part that has each number so far
        for at in range(len(wanted)):
            while (goal := wanted[at]) != at:
                wanted[at], wanted[goal] = wanted[goal], goal
                faults.append(Damage(at + 1, "swapped", other=goal + 1))
        return faults

    def log_prior(self) -> float:
        """Any number of servos may be reversed, and any number of ids mixed up, each about as likely."""
        count, flipped = len(self.servos), self.signs.count(-1)
        moved = sum(servo != part for part, servo in enumerate(self.servos))
        if not moved and not flipped:
            return 0.0
        ways = (count + 1) * math.comb(count, flipped) * count * math.perm(count, moved)
        return math.log(MISWIRED / ways)


def likeliest_wiring(body: Body, trials: Sequence[Trial], start: Wiring, rng: np.random.Generator) -> Wiring:
    """Anneal many chains at once. Some begin at `start`, and some with every servo reversed."""
    read = [trial for trial in trials if trial.ok][-LATEST:]
    commands, tilts = np.array([trial.command for trial in read]), np.array([trial.tilt for trial in read])
    driven = [
        at for at, joint in enumerate(body.joints) if joint.state == "sound" and at + 1 not in body.lost
    ]

    def costs(servos: NDArray[np.intp], signs: NDArray[np.intp]) -> Array:
        poses = (commands[:, servos] * signs).reshape(-1, len(body))
        misses = Statics().tilts([body], poses)[0].reshape(len(read), -1, 2) - tilts[:, None]
        return 2 * np.log1p((misses**2).sum(axis=2) / (2 * MISS**2)).mean(axis=0)

    servos, signs = np.tile(np.arange(len(body)), (CHAINS, 1)), np.ones((CHAINS, len(body)), dtype=int)
    servos[::4], signs[::4] = start.servos, start.signs
    signs[1::4, driven] = -1
    now, chains = costs(servos, signs), np.arange(CHAINS)
    best, least = start, now[0]
    for heat in np.geomspace(HOTTEST, COLDEST, STEPS_A_PART * len(driven)) if driven else ():
        if now.min() < least:
            best = Wiring(tuple(servos[now.argmin()].tolist()), tuple(signs[now.argmin()].tolist()))
            least = now.min()
        first, second = rng.choice(driven, (2, CHAINS))
        new_servos, new_signs = servos.copy(), signs.copy()
        new_servos[chains, first], new_servos[chains, second] = servos[chains, second], servos[chains, first]
        new_signs[chains, first] *= np.where((first == second) | (rng.random(CHAINS) < 0.3), -1, 1)
        new_signs[chains, second] *= np.where((first != second) & (rng.random(CHAINS) < 0.3), -1, 1)
        tried = costs(new_servos, new_signs)
        taken = tried < now + heat * rng.exponential(size=CHAINS)
        servos[taken], signs[taken], now[taken] = new_servos[taken], new_signs[taken], tried[taken]
    return best
