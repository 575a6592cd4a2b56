"""The paper's five algorithms and their candidate actions. Nothing here needs Numba."""

import math
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations

import numpy as np

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.errors import BadInput

CYCLES = 16
RANDOM_ACTIONS = 36
WIDE, NARROW = math.radians(60), math.radians(30)


@dataclass(frozen=True)
class Variant:
    reach: float | None  # the range of its random actions; None: one or two parts down instead
    reliability: bool = False  # actions are scored by Eq. 3, not Eq. 2
    crossover: bool = False


VARIANTS = {
    "base": Variant(WIDE),
    "i": Variant(NARROW),
    "ii": Variant(None),
    "iii": Variant(None, reliability=True),
    "iv": Variant(None, reliability=True, crossover=True),
}


class Stream(IntEnum):
    """What random numbers are drawn for."""

    ACTIONS, CHOICE, MODELS, WITNESSES = range(4)

    def generator(self, seed: int, cycle: int = 0) -> np.random.Generator:
        """A generator for each cycle, so that a restarted process draws what the first one would have."""
        return np.random.default_rng([seed, self.value, cycle])


def variant_named(name: str) -> Variant:
    if name not in VARIANTS:
        raise BadInput(f"the paper has no variant {name!r}; choose one of {', '.join(VARIANTS)}")
    return VARIANTS[name]


def lowered_parts(count: int) -> list[tuple[int, ...]]:
    """The part numbers that each of `one_or_two_down`'s actions lowers: singles, then pairs."""
    return [group for size in (1, 2) for group in combinations(range(1, count + 1), size)]


def one_or_two_down(parts: PartSet) -> Array:
    """Each way to turn one or two parts 30° down and the rest 30° up, within limits: 36 for eight parts."""
    numbers = range(1, len(parts) + 1)
    signs = np.array([[-1 if n in group else 1 for n in numbers] for group in lowered_parts(len(parts))])
    return np.clip(NARROW * signs * [part.direction or 1 for part in parts.parts], *parts.limits.T)


def candidate_actions(parts: PartSet, variant: Variant, seed: int) -> Array:
    """The actions that a run chooses among, fixed at its outset."""
    if variant.reach is None:
        return one_or_two_down(parts)
    lowest, highest = np.clip([[-variant.reach], [variant.reach]], *parts.limits.T)
    return Stream.ACTIONS.generator(seed).uniform(lowest, highest, (RANDOM_ACTIONS, len(parts)))
