"""A learning step beside the same step in plain NumPy, and the time of each example. About a minute."""

import math
import subprocess
import sys
import tempfile
import time

import numpy as np

from selfmodel_ros.cli.homeo import EXAMPLES
from selfmodel_ros.homeokinesis.player import BIAS_RATE, DEP_GAIN, DESIGNS, NOISE, TURN, Player
from selfmodel_ros.homeokinesis.rules import RULES
from selfmodel_ros.homeokinesis.successors import BIAS_DECAY, BIAS_STEP, LEAN_DECAY, MOST_VIGOUR, RIDGE
from selfmodel_ros.homeokinesis.unit import TINY

JOINTS, STEPS, REPEATS = 8, 2000, 7


class Plain:
    """Player, as one would write it in NumPy. It does not check its sensors or its weights."""

    def __init__(self, n, rule):
        self.n, self.rule, self.design = n, rule, DESIGNS[rule]
        self.K, self.W = np.eye(n, n + 3), np.zeros((n + 2, n + 3))
        self.P, self.Q = np.eye(n + 2, n), np.eye(n + 2, n + 3)
        self.Q[:n] *= 0.05
        self.ridge, self.mean_error = RIDGE * np.eye(n + 2), 0.0
        self.x = self.u = self.change = None
        self.peak_lean = 0.0
        self.rng = np.random.default_rng([0, 1999])

    def step(self, sensors):
        x = np.ones(self.n + 3)
        x[:-1] = sensors + self.rng.normal(0, NOISE, len(sensors))
        if self.x is not None:
            surprise = x[:-1] - self.P @ self.u - self.Q @ self.x
            {"1999": self.paper, "sox": self.sox}.get(self.rule, self.dep)(x, surprise)
            step = self.design.response_rate / (self.u @ self.u + self.x @ self.x) * surprise[:, None]
            self.P += step * self.u
            self.Q += step * self.x
        self.x, self.u = x, np.tanh(self.K @ x)
        return self.u

    def descend(self, slope):
        self.K -= (self.design.controller_rate * slope).clip(
            -self.design.largest_step, self.design.largest_step
        )

    def paper(self, x, _):
        miss = (self.x - x)[:-1] + self.W @ self.x
        self.descend((-miss @ self.P * (1 - self.u**2))[:, None] * self.x)
        self.W -= self.design.predictor_rate / (1 + self.x @ self.x) * miss[:, None] * self.x

    def sox(self, _, surprise):
        response = self.P * (1 - self.u**2)
        jacobian = response @ self.K[:, :-1] + self.Q[:, :-1]
        chi = np.linalg.solve(jacobian @ jacobian.T + self.ridge, surprise)
        v, m = chi @ jacobian, chi @ response
        slope = (2 * m * (self.K[:, :-1] @ v) * self.u)[:, None] * self.x
        slope[:, :-1] -= m[:, None] * v
        self.mean_error += self.design.forgetting * (surprise @ chi / 2 - self.mean_error)
        self.descend(slope / (self.mean_error + TINY))

    def dep(self, x, _):
        n, earlier, self.change = self.n, self.change, (x - self.x)[:-1]
        if earlier is None:
            return
        product, W = self.change[:n, None] * earlier, self.W[:n, :-1]
        gain = DEP_GAIN
        if cyclic := self.rule == "cyclic":
            product -= earlier[:n, None] * self.change
            self.peak_lean = max(math.hypot(x[n], x[n + 1]), LEAN_DECAY * self.peak_lean)
            vigour = min(max(2 - self.peak_lean, 1), MOST_VIGOUR)
            gain = vigour * TURN / (n / 2) ** 0.5
        W += self.design.controller_rate * (product - W)
        lengths = np.linalg.norm(W if cyclic else W[:, :n], axis=1, keepdims=True)
        self.K[:, :-1] = gain / (lengths + TINY) * W
        if cyclic:
            np.fill_diagonal(self.K, vigour)
        self.K[:, -1] = BIAS_DECAY * self.K[:, -1] - (BIAS_RATE * self.u).clip(-BIAS_STEP, BIAS_STEP)


def microseconds(kind, rule, readings):
    learner, start = kind(JOINTS, rule), time.process_time()
    for reading in readings:
        learner.step(reading)
    return 1e6 * (time.process_time() - start) / len(readings)


readings = list(np.random.default_rng(0).normal(0, 0.3, (STEPS, JOINTS + 2)))
for rule in RULES:
    ours, plain = Player(JOINTS, rule), Plain(JOINTS, rule)
    for reading in readings[:20]:
        np.testing.assert_allclose(ours.step(reading), plain.step(reading), atol=1e-6)
    ours, plain = np.min(
        [[microseconds(kind, rule, readings) for kind in (Player, Plain)] for _ in range(REPEATS)], 0
    )
    print(f"{rule:>10}: {ours:.1f} µs a step, NumPy {plain:.1f} µs, ratio {ours / plain:.2f}", flush=True)

for example in EXAMPLES if "--steps-only" not in sys.argv else ():
    seconds = []
    for _ in range(2):  # the first may have to compile
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()
            command = [sys.executable, "-m", "selfmodel_ros", "homeo", example, "--out", out]
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    print(f"{example:>10}: {seconds[1]:.1f} s (the first time, {seconds[0]:.1f} s)", flush=True)
