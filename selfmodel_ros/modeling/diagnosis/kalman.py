"""A Kalman filter over the model's small errors, one for each hypothesis.

The errors are shared by all trials. So a drift or a low belly is learnt once, and is not counted as fresh
evidence against a hypothesis at every action.
"""

from typing import Any

from selfmodel_ros.body.parts import MAX_PARTS
from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.modeling.diagnosis.response import EACH, SHARED, WAYS
from selfmodel_ros.physics.lanes import Floats, Lanes, Scratch, load, scratch, spread, store, where

FIELDS = 5  # of a prediction: roll, pitch, and their covariance as roll², roll·pitch, pitch²
OTHER_WAY = 5.0  # the χ² by which the second way to rest must fit better to be learnt from
OUTLIER = 16.0  # the χ² beyond which a reading teaches nothing
ACROSS = 0.2  # of the variance that grows with the tilt, the share that also acts in every direction
_ERRORS = SHARED + EACH * MAX_PARTS
_SQUARE, _GAINS = _ERRORS * _ERRORS, WAYS * _ERRORS


@inner
def _predict(response: Floats, mean: Scratch, covariance: Scratch, gains: Scratch, way: int) -> Any:
    """The FIELDS, without the noise. Leaves covariance · derivatives in `gains`."""
    count = response.shape[1] - 1
    roll, pitch = load(response, 0), load(response, count + 1)
    rr = rp = pp = spread(0)
    for i in range(count):
        for_roll = for_pitch = spread(0)
        for j in range(count):
            for_roll += covariance[i * count + j] * load(response, 1 + j)
            for_pitch += covariance[i * count + j] * load(response, count + 2 + j)
        gains[way * count + i] = for_roll, for_pitch
        a, b = load(response, 1 + i), load(response, count + 2 + i)
        roll, pitch = roll + a * mean[i], pitch + b * mean[i]
        rr, rp, pp = rr + a * for_roll, rp + a * for_pitch, pp + b * for_pitch
    return roll, pitch, rr, rp, pp


@inner
def _solve(prediction: Any, roll: Lanes, pitch: Lanes) -> tuple[Lanes, Lanes]:
    """The inverse of the prediction's covariance times a vector."""
    _, _, rr, rp, pp = prediction
    scale = 1 / (rr * pp - rp * rp)
    return (pp * roll - rp * pitch) * scale, (rr * pitch - rp * roll) * scale


@kernel
def run_filter(
    responses: Floats,
    variances: Floats,
    noises: Floats,
    scatter: float,
    tilts: Floats,
    predictions: Floats,
    means: Floats,
) -> None:
    """Predict each pose from the readings before it, and leave the errors' last estimate in `means`.

    `responses` and `tilts` are those of `respond`. `variances` and `means` are (blocks, errors, WIDTH),
    and `predictions` is (blocks, poses, WAYS, FIELDS, WIDTH). A reading's own error has a variance from
    `noises`, one for each pose, and a further standard deviation of `scatter` times the tilt.
    """
    count, nothing = variances.shape[1], spread(0)
    mean, covariance = scratch(_ERRORS, nothing), scratch(_SQUARE, nothing)
    gains = scratch(_GAINS, (nothing, nothing))
    for block in range(len(responses)):
        for i in range(count):
            mean[i] = nothing
            for j in range(count):
                covariance[i * count + j] = load(variances, block * count + i) if i == j else nothing
        for pose in range(responses.shape[1]):
            least = spread(OUTLIER)
            for way in range(WAYS if pose < len(tilts) else 1):
                roll, pitch, rr, rp, pp = _predict(responses[block, pose, way], mean, covariance, gains, way)
                a, b = roll * scatter, pitch * scatter
                noise = noises[pose] + ACROSS * (a * a + b * b)
                prediction = roll, pitch, rr + a * a + noise, rp + a * b, pp + b * b + noise
                for field in range(FIELDS):
                    store(predictions[block, pose, way], field, prediction[field])
                if pose < len(tilts):
                    miss = tilts[pose, 0] - roll, tilts[pose, 1] - pitch
                    pull = _solve(prediction, miss[0], miss[1])
                    cost = miss[0] * pull[0] + miss[1] * pull[1] + way * OTHER_WAY
                    if way == 0:
                        chosen = prediction
                    better, least = cost < least, where(cost < least, cost, least)
                    chosen = (
                        where(better, prediction[0], chosen[0]),
                        where(better, prediction[1], chosen[1]),
                        where(better, prediction[2], chosen[2]),
                        where(better, prediction[3], chosen[3]),
                        where(better, prediction[4], chosen[4]),
                    )
                    for i in range(count):
                        new, old = gains[way * count + i], gains[i] if way else (nothing, nothing)
                        gains[i] = where(better, new[0], old[0]), where(better, new[1], old[1])
            if pose < len(tilts):
                for i in range(count):
                    a, b = _solve(chosen, gains[i][0], gains[i][1])
                    mean[i] += a * (tilts[pose, 0] - chosen[0]) + b * (tilts[pose, 1] - chosen[1])
                    for j in range(count):
                        covariance[i * count + j] -= a * gains[j][0] + b * gains[j][1]
        for i in range(count):
            store(means, block * count + i, mean[i])
