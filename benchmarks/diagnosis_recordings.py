"""Recordings of the physical starfish as it might read on another day, sound or damaged.

They are made from its one real recording, so they keep all that the rigid model gets wrong about it.
"""

import math
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.damage import Damage, damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.physics.statics import Statics

DEEPER_BELLY = 0.003  # m; brings the rigid model's tilts near the real ones, before damage is added


def another_day(
    recording: list[Trial], design: Body, faults: list[Damage], rng: np.random.Generator
) -> list[Trial]:
    """Half of these have each action once. The others have it three times, with its own error each time."""
    trials = recording * int(rng.choice([1, 3]))
    commands, tilts = np.array([t.command for t in trials]), np.array([t.tilt for t in trials])
    length, width, height = design.trunk.size
    body = replace(design, trunk=replace(design.trunk, size=(length, width, height + 2 * DEEPER_BELLY)))
    # Zeros wander by a degree, and the cables pull the weight about, which tips a pose that nearly balances.
    joints = tuple(replace(joint, zero=math.radians(rng.normal())) for joint in body.joints)
    trunk = replace(body.trunk, mass_center=(*rng.normal(0, 0.02, 2).tolist(), 0.0))
    before, after = Statics().tilts(
        [body, damaged(replace(body, joints=joints, trunk=trunk), *faults)], commands
    )
    tilts = (tilts + after - before) * rng.normal(1, 0.02)

    heading = rng.uniform(0, math.tau)
    drift = rng.uniform(1, 2) * np.array([math.cos(heading), math.sin(heading)])
    tilts += np.radians(drift + rng.normal(0, rng.uniform(0.2, 1.0), tilts.shape))
    # On top of that, one pose in twenty falls sideways, whether or not the rigid model could.
    for row in np.flatnonzero(rng.random(len(tilts)) < 0.05):
        tilts[row, np.abs(tilts[row]).argmin()] += math.radians(rng.uniform(4, 12)) * rng.choice([-1, 1])

    errors = rng.normal(0, 1, len(design)) + rng.normal(0, 0.3, commands.shape)
    readings = np.array([trial.measured for trial in trials]) + np.radians(errors)
    return [
        Trial(trial.command, (roll, pitch), tuple(measured))
        for trial, (roll, pitch), measured in zip(trials, tilts.tolist(), readings.tolist(), strict=True)
    ]
