"""How much a reading would tell of the faults."""

import math

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel

# The density, in 1/rad², of a reading that says nothing: a chance of 3%, spread over about 10°.
SURPRISE, SURPRISE_VARIANCE = 0.03, math.radians(10) ** 2


@kernel
def expected_gains(expected: Array, weights: Array, labels: NDArray[np.intp], gains: Array) -> None:
    """Fill `gains`, (questions, actions), with about how many nats each reading would tell of each question.

    `expected` is (actions, hypotheses, FIELDS), and `labels` holds each hypothesis's answer to each question.
    The integral over readings is replaced by the overlap of each two predictions, which is how likely one
    hypothesis makes the reading that the other expects.
    """
    count = len(weights)
    overlaps = np.empty((count, count))
    for action in range(len(expected)):
        each = expected[action]
        for i in range(count):
            for j in range(i + 1):
                a, b = each[i, 0] - each[j, 0], each[i, 1] - each[j, 1]
                aa, ab, bb = each[i, 2] + each[j, 2], each[i, 3] + each[j, 3], each[i, 4] + each[j, 4]
                determinant = max(aa * bb - ab * ab, 1e-12)
                form = abs(bb * a * a - 2 * ab * a * b + aa * b * b)
                overlap = SURPRISE / SURPRISE_VARIANCE / (1 + (a * a + b * b) / (2 * SURPRISE_VARIANCE)) ** 2
                if form < 30 * determinant:
                    overlap += math.exp(-0.5 * form / determinant) / math.sqrt(determinant)
                overlaps[i, j] = overlaps[j, i] = overlap
        for question, answers in enumerate(labels):
            gains[question, action] = 0.0
            for i in range(count):
                before = alike = overall = 0.0
                for j in range(count):
                    agreeing = weights[j] * (answers[i] == answers[j])
                    before += agreeing
                    alike += overlaps[i, j] * agreeing
                    overall += overlaps[i, j] * weights[j]
                gains[question, action] += weights[i] * math.log(alike / overall / before)
