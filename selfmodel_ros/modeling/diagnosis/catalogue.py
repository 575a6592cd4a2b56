"""Every fault that a body may have, with its prior. A hypothesis is a row of indices into this catalogue.

An amount is a continuous unknown. The catalogue holds a few values, each with a width within which the Kalman
filter refines it.
"""

import math
from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.damage import KINDS, LEAST_LEFT, Damage
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array

Hypotheses = NDArray[np.intp]  # (k, MOST_FAULTS), each row in rising order; 0 is no fault
UNEXPLAINED = "unexplained"

FAULT_COUNTS = (0.5, 0.38, 0.1, 0.016, 0.004)  # the prior of no fault, one, two...
MOST_FAULTS = len(FAULT_COUNTS) - 1
# Each part's faults: (amount, width, prior). Shares that are cut off, then degrees either way.
_CUTS = (
    (0.23, 0.04, 1.5),
    (0.34, 0.05, 2),
    (0.47, 0.055, 3),
    (0.6, 0.055, 3),
    (0.73, 0.045, 3),
    (0.88, 0.04, 2),
)
_OFFSETS = ((11, 2.5, 2.5), (17, 3, 2), (25, 4, 1), (35, 5, 0.4), (48, 6, 0.2), (65, 8, 0.04), (85, 8, 0.04))
# Too slight to be a finding. But it may change which corners touch the floor, which the filter cannot follow.
_SLIGHT_OFFSET = (5, 1, 5)
_STUCK = ((0, 8, 2), (25, 9, 1.5), (55, 12, 1))
_WHOLE: dict[str, float] = {"reversed": 8, "limp": 6, UNEXPLAINED: 1}
_LOST, _SWAPS = 10, 4
_OUTERMOST = 3  # times likelier than any other part to break, since it takes the knocks


def _faults_of(body: Body, part: int) -> Iterator[tuple[Damage, float, float]]:
    exposure = 1 if part in body.parents else _OUTERMOST
    yield from ((Damage(part, "shortened", cut), width, prior * exposure) for cut, width, prior in _CUTS)
    yield Damage(part, "lost"), 0.0, _LOST * exposure
    driven = body.joints[part - 1].state == "sound"
    for kind, prior in _WHOLE.items() if driven else ():
        yield Damage(part, kind), 0.0, prior
    for kind, angles in (("offset", (_SLIGHT_OFFSET, *_OFFSETS)), ("stuck", _STUCK)) if driven else ():
        for degrees, width, prior in angles:
            for sign in (1, -1) if degrees else (1,):
                yield Damage(part, kind, sign * math.radians(degrees)), math.radians(width), prior


def kind_of(fault: Damage) -> str:
    return "lost" if fault.kind == "shortened" and 1 - fault.amount < LEAST_LEFT else fault.kind


def total(table: NDArray[Any], hypotheses: Hypotheses) -> NDArray[Any]:
    """Add up each hypothesis's rows of one of the catalogue's arrays; truth values are joined by or."""
    return reduce(np.add, table.take(hypotheses.T, axis=0))


class Catalogue:
    """The arrays have a row for each fault, and most have a column for each part."""

    def __init__(self, body: Body) -> None:
        present = sorted(set(body.order) - body.lost)
        driven = [part for part in present if body.joints[part - 1].state == "sound"]
        entries = [entry for part in present for entry in _faults_of(body, part)]
        for part, other in combinations(driven, 2):
            entries.append((Damage(part, "swapped", other=other), 0.0, 2 * _SWAPS / (len(driven) - 1)))
        self.faults = [Damage(0, "none"), *(entry[0] for entry in entries)]
        priors = np.array([entry[2] for entry in entries], dtype=float)
        self.log_priors = np.append(0.0, np.log(priors / priors.sum()))
        # Faults that differ only in their amount share a name, which is the index of the first of them.
        first: dict[tuple[int, str, int], int] = {}
        self.names = np.array(
            [first.setdefault((f.part, kind_of(f), f.other), index) for index, f in enumerate(self.faults)]
        )

        kinds = np.array([fault.kind for fault in self.faults])
        own = np.array([fault.part for fault in self.faults])[:, None] == np.arange(1, len(body) + 1)
        amounts, widths = np.array([(0.0, 0.0), *((fault.amount, width) for fault, width, _ in entries)]).T
        # By kind: true at the part of each fault of that kind, or its amount or width there.
        self.having = {kind: own & (kinds == kind)[:, None] for kind in (*KINDS, UNEXPLAINED)}
        self.amounts = {kind: having * amounts[:, None] for kind, having in self.having.items()}
        self.widths = {kind: having * widths[:, None] for kind, having in self.having.items()}
        self.gone = np.zeros_like(own)  # a lost part and its branch
        self.id_shift = np.zeros(own.shape, dtype=int)  # from a part's number to its servo's id
        for index, fault in enumerate(self.faults):
            if fault.kind == "lost":
                self.gone[index, np.subtract(body.branch(fault.part), 1)] = True
            elif fault.kind == "swapped":
                gap = fault.other - fault.part
                self.id_shift[index, [fault.part - 1, fault.other - 1]] = gap, -gap
        touched = (own | self.gone | (self.id_shift != 0)).astype(int)
        rewired = np.outer(kinds == "swapped", kinds == "reversed")  # these may share a part
        self._clash = (touched @ touched.T > 0) & ~(rewired | rewired.T)

    def __len__(self) -> int:
        return len(self.faults)

    def singles(self) -> Hypotheses:
        """Nothing wrong, then each fault alone."""
        return np.pad(np.arange(len(self))[:, None], ((0, 0), (MOST_FAULTS - 1, 0)))

    def extended(self, hypotheses: Hypotheses) -> Hypotheses:
        """Each hypothesis that has room, with each further fault that it can go with."""
        roomy = hypotheses[hypotheses[:, 0] == 0]
        rows, added = np.nonzero(~self._clash[roomy].any(axis=1))
        return np.sort(np.column_stack([roomy[rows, 1:], added]), axis=1)

    def log_prior(self, hypotheses: Hypotheses) -> Array:
        orders = np.log([share * math.factorial(count) for count, share in enumerate(FAULT_COUNTS)])
        return orders[(hypotheses > 0).sum(axis=1)] + self.log_priors[hypotheses].sum(axis=1)

    def groups(self, labels: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For rows that are equal in any order: the first row of each group, and each row's group."""
        keys = np.sort(labels, axis=1) @ len(self) ** np.arange(MOST_FAULTS)
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
