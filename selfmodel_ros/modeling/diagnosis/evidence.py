"""What each hypothesis predicts, and how well that fits the tilts that were read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import ABORT_TILT, lean
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import Catalogue, Hypotheses, total
from selfmodel_ros.modeling.diagnosis.kalman import FIELDS, run_filter
from selfmodel_ros.modeling.diagnosis.response import EACH, LENGTH, SHARED, WAYS, ZERO, respond
from selfmodel_ros.modeling.diagnosis.servos import held_angles, readings_of
from selfmodel_ros.modeling.diagnosis.workmanship import SAG, SAG_FLOOR, WORKMANSHIPS, Workmanship
from selfmodel_ros.physics.lanes import WIDTH, Floats, into_lanes, out_of_lanes
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.physics.table import pack

# The chance of a reading that is no way to rest: if the hypothesis is all that is wrong, and if it is not.
WILD = (0.03, 0.5)
WILD_SCALE = math.radians(10)
TIPS = (0.02, 0.7)  # the chance of an abort for tilt, where it is not predicted and where it is
HANGING_OTHER_WAY = 0.7  # a limp joint does not take the straight path to where it is read
MOST_MEMBERS = 32  # of the ensemble
_AT_ONCE = 8192  # hypotheses times poses, which bounds the memory


@dataclass(frozen=True)
class Fit:
    """Indexed by hypothesis first."""

    log_likelihood: Array  # (k, workmanships, 2): if the hypothesis is all that is wrong, and if it is not
    errors: Array  # (k, workmanships, errors): their estimates
    misses: Array  # (k, workmanships): mean absolute difference from the nearer way to rest; rad


def gaussian(miss: Array, covariance: Array) -> Array:
    """The density at (..., 2), for covariances of (..., 3) as `kalman` gives them."""
    a, b, aa, ab, bb = miss[..., 0], miss[..., 1], covariance[..., 0], covariance[..., 1], covariance[..., 2]
    determinant = np.maximum(aa * bb - ab * ab, 1e-12)
    distance = np.abs(bb * a * a - 2 * ab * a * b + aa * b * b) / determinant
    return np.exp(-0.5 * np.minimum(distance, 100)) / (math.tau * np.sqrt(determinant))


def wild(miss: Array) -> Array:
    """The density of a reading that the model has no account of: Student's t with two degrees of freedom."""
    return (1 + (miss[..., 0] ** 2 + miss[..., 1] ** 2) / (2 * WILD_SCALE**2)) ** -2 / (
        math.tau * WILD_SCALE**2
    )


class Evidence:
    """The tilts of one log, against any hypotheses about one belief."""

    def __init__(self, belief: Belief, catalogue: Catalogue, trials: Sequence[Trial]) -> None:
        body, self._catalogue = belief.best, catalogue
        self._body, self._table = body, pack(body)
        self._members = belief.ensemble[:: -(-len(belief.ensemble) // MOST_MEMBERS) or 1]
        read = [trial for trial in trials if trial.ok and trial.tilt is not None]
        self._tilts = np.array([trial.tilt for trial in read], dtype=np.float32).reshape(-1, 2)
        roll, pitch = SAG * self._tilts.T
        self._sag = np.column_stack([roll**2 + SAG_FLOOR**2, roll * pitch, pitch**2 + SAG_FLOOR**2])[:, None]
        self._commands = np.array([trial.command for trial in read]).reshape(-1, len(body))
        self._readings = readings_of(read, len(body))
        tipped = [trial.command for trial in trials if trial.status in ("tilt", "tipped")]
        self._tipped = np.array(tipped).reshape(-1, len(body))

    def fit(self, hypotheses: Hypotheses) -> Fit:
        poses = np.concatenate([self._commands, self._tipped])
        if not len(poses):
            shape = len(hypotheses), len(WORKMANSHIPS)
            errors = SHARED + EACH * len(self._body)
            return Fit(np.zeros((*shape, len(WILD))), np.zeros((*shape, errors)), np.zeros(shape))
        doubts, step = self._doubts(poses), max(WIDTH, _AT_ONCE // len(poses) // WIDTH * WIDTH)
        chunks = [self._fit(hypotheses[at : at + step], doubts) for at in range(0, len(hypotheses), step)]
        return Fit(*map(np.concatenate, zip(*chunks, strict=True)))

    def predict(self, hypotheses: Hypotheses, actions: Array, workmanship: Workmanship) -> Array:
        """(k, actions, FIELDS): what each hypothesis expects, now that it has learnt from the log."""
        doubts = self._doubts(np.concatenate([self._commands, actions]))
        predictions, _ = self._filter(hypotheses, self._respond(hypotheses, actions), workmanship, doubts)
        return predictions[:, len(self._tilts) :, 0]

    def _fit(self, hypotheses: Hypotheses, doubts: Array) -> tuple[Array, Array, Array]:
        responses, count = self._respond(hypotheses, self._tipped), len(self._tilts)
        hanging, results = self._limp(hypotheses).any(axis=1, keepdims=True), []
        for made in WORKMANSHIPS:
            predictions, errors = self._filter(hypotheses, responses, made, doubts)
            miss = self._tilts[:, None] - predictions[:, :count, :, :2]
            usual = predictions[:, :count, :, 2:]
            rests = (1 - made.sags) * gaussian(miss, usual) + made.sags * gaussian(miss, usual + self._sag)
            other_way = np.where(hanging, HANGING_OTHER_WAY, made.other_way)
            rests = (1 - other_way) * rests[..., 0] + other_way * rests[..., 1]
            other = wild(miss[:, :, 0])
            tips = np.log(np.take(TIPS, lean(predictions[:, count:, 0, :2]) > 0.85 * ABORT_TILT)).sum(axis=1)
            fits = [np.log((1 - share) * rests + share * other).sum(axis=1) + tips for share in WILD]
            misses = np.abs(miss).mean(axis=3).min(axis=2).sum(axis=1) / max(count, 1)
            results.append((np.stack(fits, axis=1), errors, misses))
        log_likelihood, errors, misses = (np.stack(field, axis=1) for field in zip(*results, strict=True))
        return log_likelihood, errors, misses

    def _doubts(self, poses: Array) -> Array:
        """The variance that the model's own uncertainty adds at each pose."""
        if len(self._members) < 2:
            return np.zeros(len(poses))
        tilts = Statics().tilts([self._body, *self._members], poses)
        return ((tilts[1:] - tilts[0]) ** 2).mean(axis=(0, 2))

    def _limp(self, hypotheses: Hypotheses) -> NDArray[np.bool_]:
        already = [joint.state == "limp" for joint in self._body.joints]
        return total(self._catalogue.having["limp"], hypotheses) | already

    def _respond(self, hypotheses: Hypotheses, actions: Array) -> Floats:
        """The responses to the log's poses, and then to these actions."""
        catalogue, count = self._catalogue, len(self._body)
        stuck, limp = total(catalogue.having["stuck"], hypotheses), self._limp(hypotheses)
        stuck_at, offsets = (total(catalogue.amounts[kind], hypotheses) for kind in ("stuck", "offset"))
        lengths = 1 - total(catalogue.amounts["shortened"], hypotheses)
        lengths[total(catalogue.gone, hypotheses)] = 0

        held = held_angles(self._commands, self._readings)
        goals = np.tile(np.concatenate([held, actions]), (len(hypotheses), 1, 1))
        for at, readings in enumerate(self._readings.T):
            seen = np.isfinite(readings)
            if seen.any():
                stuck_at[:, at] = np.median(readings[seen])
                # Where a limp joint will fall is not modelled; its last reading stands in for that.
                fallen = np.append(np.where(seen, readings, held[:, at]), [readings[seen][-1]] * len(actions))
                goals[limp[:, at], :, at] = fallen
            else:  # a limp branch bears no weight, much as if it were lost
                lengths[np.ix_(limp[:, at], np.subtract(self._body.branch(at + 1), 1))] = 0
        servos = np.arange(count) + total(catalogue.id_shift, hypotheses)
        signs = 1 - 2 * total(catalogue.having["reversed"], hypotheses)
        goals = np.take_along_axis(goals, servos[:, None], axis=2) * signs[:, None] + offsets[:, None]
        goals = np.where(stuck[:, None], stuck_at[:, None], goals)
        starts = np.where(stuck, stuck_at, offsets)

        lanes = [into_lanes(rows.reshape(len(hypotheses), -1)) for rows in (lengths, starts, goals)]
        shape = (len(lanes[0]), goals.shape[1], WAYS, 2, 1 + SHARED + EACH * count, WIDTH)
        responses = np.zeros(shape, dtype=np.float32)
        respond(self._table, lanes[0], lanes[1], lanes[2], self._tilts, responses)
        return responses

    def _filter(
        self, hypotheses: Hypotheses, responses: Floats, made: Workmanship, doubts: Array
    ) -> tuple[Array, Array]:
        """(k, poses, WAYS, FIELDS) predictions and (k, errors) estimates."""
        drift, widths = math.radians(made.drift), self._catalogue.widths
        deviations = [drift, drift, made.gain, made.thickness * self._body.trunk.size[2]]
        for part in self._body.parts:
            deviations += [math.radians(made.zero), made.length, made.thickness * part.size[2]]
        variances = np.tile(np.square(deviations), (len(hypotheses), 1))
        unread = np.isnan(self._readings).all(axis=0)
        variances[:, ZERO] += total(widths["offset"] ** 2 + widths["stuck"] ** 2 * unread, hypotheses)
        variances[:, LENGTH] += total(widths["shortened"] ** 2, hypotheses)

        prior = into_lanes(variances)
        noises = (math.radians(made.noise) ** 2 + doubts).astype(np.float32)
        blocks, poses = responses.shape[:2]
        predictions = np.zeros((blocks, poses, WAYS, FIELDS, WIDTH), dtype=np.float32)
        means = np.empty_like(prior)
        run_filter(responses, prior, noises, made.scatter, self._tilts, predictions, means)
        rows = out_of_lanes(predictions.reshape(blocks, poses * WAYS * FIELDS, WIDTH), len(hypotheses))
        return rows.reshape(len(rows), poses, WAYS, FIELDS), out_of_lanes(means, len(hypotheses))
