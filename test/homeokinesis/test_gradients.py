"""Every gradient against central differences of an error that is written out again in NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import exprel

from selfmodel_ros.compiled import kernel
from selfmodel_ros.homeokinesis import particle, vehicle
from selfmodel_ros.homeokinesis.player import Player
from selfmodel_ros.homeokinesis.successors import RIDGE
from selfmodel_ros.homeokinesis.unit import PREDICTORS, Design, act, learn, make_units, sense

SENSORS, MOTORS, REACH = 3, 2, 0.8


def differences(error, weights, step=1e-6):
    slope = np.zeros_like(weights)
    for at in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[at] = step
        slope[at] = (error(weights + nudge) - error(weights - nudge)) / (2 * step)
    return slope


@kernel
def learn_from(units, path):
    for x in path:
        sense(units[0], x)
        act(units[0])
    learn(units[0])


@pytest.mark.parametrize("predictor", PREDICTORS)
@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(("horizon", "watched"), [(1, (0, 1, 2)), (4, (0, 1, 2)), (3, (0, 2))])
def test_the_controller_and_the_predictor_descend_the_error(predictor, backward, horizon, watched):
    rng = np.random.default_rng([horizon, backward, len(predictor)])
    design = Design(SENSORS, MOTORS, predictor, watched, horizon, backward, REACH, 0.1, predictor_rate=0.3)
    units = make_units(design)
    factors, seen = units.factors[0, : units.terms[0]], np.isin(range(SENSORS), watched)
    shapes = (MOTORS, SENSORS + 1), (SENSORS, len(factors)), (SENSORS, MOTORS), (SENSORS, SENSORS + 1)
    K, W, P, Q = (rng.normal(0, 0.5, shape) for shape in shapes)
    W[~seen] = 0
    for name, weights in zip("KWPQ", (K, W, P, Q), strict=True):
        units[name][0, : len(weights), : weights.shape[1]] = weights
    start = rng.normal(size=SENSORS)

    def path(K):
        states = [start]
        for _ in range(horizon):
            x = np.append(states[-1], 1)
            states.append(P @ (REACH * np.tanh(K @ x / REACH)) + Q @ x)
        return np.array(states)

    def features_and_error(K, W):
        source, target = path(K)[[-1, 0] if backward else [0, -1]]
        features = np.append(source, 1)[factors].prod(axis=1)
        return features, np.square(source + W @ features - target)[seen].sum() / 2

    learn_from(units.view(np.ndarray), path(K))

    features, error = features_and_error(K, W)
    assert units.error[0] == pytest.approx(error)
    slope = differences(lambda K: features_and_error(K, W)[1], K) * np.append(seen, True)
    assert units.K[0, :MOTORS, : SENSORS + 1] - K == pytest.approx(-0.1 * slope, abs=1e-6)
    slope = differences(lambda W: features_and_error(K, W)[1], W) / (1 + features @ features)
    assert units.W[0, :SENSORS, : len(factors)] - W == pytest.approx(-0.3 * slope, abs=1e-6)


def one_step_of(rule, seed):
    """A player with random weights: those, its two noisy readings, and the unit after the second."""
    rng, player = np.random.default_rng(seed), Player(MOTORS, rule, seed)
    units, count = player.units, MOTORS + 2
    K, P, Q = units.K[0, :MOTORS, : count + 1], units.P[0, :count, :MOTORS], units.Q[0, :count, : count + 1]
    for weights in (K, P, Q):
        weights += rng.normal(0, 0.4, weights.shape)
    before = K.copy(), P.copy(), Q.copy()
    for _ in range(2):
        player.step(rng.normal(0, 0.5, count))
    return before, units.seen[0, :2, : count + 1], (K, P, Q), units[0]


@pytest.mark.parametrize("seed", range(5))
def test_sox_descends_the_time_loop_error(seed):
    (K, P, Q), (x, later), (learnt, _, _), unit = one_step_of("sox", seed)
    surprise = later[:-1] - P @ np.tanh(K @ x) - Q @ x

    def error(K):
        jacobian = P * (1 - np.tanh(K @ x) ** 2) @ K[:, :-1] + Q[:, :-1]
        return surprise @ np.linalg.solve(jacobian @ jacobian.T + RIDGE * np.eye(len(Q)), surprise) / 2

    slope = differences(error, K)
    assert unit.error == pytest.approx(error(K))
    assert unit.slope[:MOTORS, : len(x)] == pytest.approx(slope, rel=1e-5, abs=1e-6)
    assert (np.sign(learnt - K) == -np.sign(slope)).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_response_descends_its_surprise(seed):
    (K, P, Q), (x, later), (_, *learnt), unit = one_step_of("cyclic", seed)
    causes, weights = np.append(np.tanh(K @ x), x), np.hstack([P, Q])
    slope = differences(lambda weights: np.square(later[:-1] - weights @ causes).sum() / 2, weights)
    step = -unit.response_rate / (causes @ causes) * slope
    assert np.hstack(learnt) - weights == pytest.approx(step, abs=1e-8)


@pytest.mark.parametrize("kappa", [-1.0, 0.0, 2.0])
def test_under_a_fitted_predictor_the_mean_slope_is_that_of_the_particles_mean_error(kappa):
    rate, count = 1e-6, 200_000
    design = replace(particle.DESIGN, controller_rate=rate, predictor_rate=0.005)
    log = particle.simulate(design, kappa, np.random.default_rng(1), count, restart=True)

    def error(kappa_c):
        """Under the best predictor, with the controller's force held over each small step."""
        gain = particle.STEP * exprel(-kappa * particle.STEP)
        decays = (np.exp(-kappa * particle.STEP) - gain * kappa_c) ** np.arange(particle.SUBSTEPS)
        return particle.STEP * exprel(-2 * kappa * particle.STEP) * np.square(decays).sum() / 2

    assert error(0) == pytest.approx(particle.expected_error(kappa))
    # The unit is not told κ₀, so it takes its pushes not to fade. They come τ/3 before the end on average.
    slope = differences(error, np.zeros(1))[0] * np.exp(kappa * particle.TAU / 3)
    assert (kappa - log[-1, 1]) / (rate * count) == pytest.approx(slope, rel=0.02)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("horizon", [2, 8])
def test_a_fitted_predictor_gives_the_slope_of_the_error_after_refitting(backward, horizon):
    """x⁺ = (0.99 + 0.1 K) x + a kick. E is quadratic in the kicks, so unit kicks in turn sum to its mean."""

    def paths(K):
        growth, steps = 0.99 + 0.1 * K[0], np.arange(horizon + 1)
        return [3 * growth**steps + (steps >= at) * growth ** (steps - at) for at in steps[1:]]

    def best_factor(K):
        return (0.99 + 0.1 * K[0]) ** (-horizon if backward else horizon)

    def error(K):
        sources, targets = np.array(paths(K)).T[[-1, 0] if backward else [0, -1]]
        return np.square(best_factor(K) * sources - targets).sum() / 2

    K, slope = np.zeros(1), 0.0
    for path in paths(K):
        for kicked in (path, 6 * 0.99 ** np.arange(horizon + 1) - path):  # the kick and its opposite
            units = make_units(Design(1, 1, "proportional", horizon=horizon, backward=backward, fitted=True))
            units.P[0, 0, 0], units.Q[0, 0, 0], units.W[0, 0, 0] = 0.1, 0.99, best_factor(K) - 1
            learn_from(units.view(np.ndarray), kicked[:, None].copy())
            slope += units.slope[0, 0, 0] / 2
    assert slope == pytest.approx(differences(error, K)[0], rel=0.02)


@pytest.mark.parametrize(("w", "y", "phi"), [(1.03, 0, 0), (0.9, 3, -0.4), (1.2, -4, 0.5)])
def test_the_vehicles_coupling_descends_the_change_of_its_sensors(w, y, phi):
    def first_steps(w, learning):
        return vehicle.drive(w, y, phi, learning=learning, duration=vehicle.STEP * vehicle.SAMPLES)

    def error(w):
        _, _, ys, phis, _ = first_steps(w[0], False)[:2].T
        angles = (phis + np.arctan(ys / vehicle.DISTANCE))[:, None] + [vehicle.ALPHA, -vehicle.ALPHA]
        return np.square(np.diff(2 * vehicle.RADIUS / vehicle.DISTANCE**3 * np.cos(angles), axis=0)).sum() / 2

    step = -vehicle.PACE / vehicle.STEP * differences(error, np.array([w]))[0]
    # The unit leaves out the sideways shift within one step, which is 2.5% of the effect of a turn.
    assert first_steps(w, True)[2, 4] - w == pytest.approx(step, rel=0.04)
