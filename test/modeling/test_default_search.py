"""The mathematics under the default method."""

from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts import Part, PartSet
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.default.genome import DIRECTION, FACE, SWINGS, bodies_of, make_kit, tables_of
from selfmodel_ros.modeling.default.information import information
from selfmodel_ros.modeling.default.likelihood import misses_of, readings_of, weigh
from selfmodel_ros.modeling.default.prior import flat_centers_of
from selfmodel_ros.modeling.default.search import Search, StaticsScorer
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.physics.table import pack_all


def prior_samples(parts, rounds=1, effort=0.05):
    kit = make_kit(parts)
    search = Search(kit, StaticsScorer(kit), seed=0, threads=False)
    cold = np.concatenate([search.run([], effort).cold for _ in range(rounds)])
    return kit, cold.reshape(-1, *cold.shape[2:])


@pytest.mark.parametrize("seed", range(3))
def test_a_genome_means_the_same_to_kernels_and_to_users(seed):
    body = random_tree(np.random.default_rng(seed), 3 + 4 * seed)
    parts = PartSet(body.trunk, tuple(replace(part, axis="unknown") for part in body.parts))
    kit, genomes = prior_samples(parts)
    bodies = bodies_of(genomes, parts, kit)
    assert flat_centers_of(genomes, kit) == pytest.approx(
        np.array([b.flat_centers() for b in bodies]), abs=1e-5
    )

    actions = np.random.default_rng(seed).uniform(-0.5, 0.5, (20, len(parts)))
    tilts = Statics().tilts(bodies[:1], actions)[0]
    trials = [Trial(tuple(action), tuple(tilt)) for action, tilt in zip(actions, tilts, strict=True)]
    for tables in (tables_of(genomes[:1], kit, rounded=False), pack_all(bodies[:1])):
        assert np.degrees(misses_of(genomes[:1], tables, readings_of(trials, len(parts)))).max() < 0.3


def test_without_readings_the_moves_sample_the_prior():
    parts = PartSet(Part((0.1, 0.1, 0.05), 0.5), (Part((0.1, 0.03, 0.03), 0.1, axis="unknown"),))
    part = prior_samples(parts, rounds=10, effort=1)[1][:, 1]
    assert np.bincount(part[:, FACE].astype(int)) / len(part) == pytest.approx([1 / 4] * 4, abs=0.05)
    assert (part[:, DIRECTION] < 0).mean() == pytest.approx(0.5 / 1.7, abs=0.05)
    assert part[:, SWINGS].mean() == pytest.approx(0.6 / 1.8, abs=0.05)


def test_parts_are_alike_within_the_error_of_a_ruler():
    parts = load_body("starfish").part_set()
    longer = replace(parts.parts[1], size=tuple(1.1 * side for side in parts.parts[1].size))
    kit = make_kit(replace(parts, parts=(parts.parts[0], longer, *parts.parts[2:])))
    assert kit.alike.tolist() == [0, 1, 1, 1, 1, 5, 5, 5, 5]


@pytest.mark.parametrize("noise", [0.2, 0.8, 3.0])
def test_the_noise_is_inferred_and_a_wild_reading_does_not_move_it(noise):
    readings = readings_of([Trial((0.0,), (0.0, 0.0))] * 40, 1)
    misses = np.radians(np.hypot(*np.random.default_rng(0).normal(0, noise, (2, 40))))
    found = weigh(misses, readings)[1]
    assert noise / 2.3 < np.degrees(found) < noise * 2.3
    assert weigh(np.append(misses[1:], 1.0), readings)[1] == pytest.approx(found, rel=0.2)


def test_an_action_is_worth_more_the_more_trees_it_tells_apart():
    tilts = np.zeros((8, 3, 2))
    tilts[:, 1, 0], tilts[:, 2, 1] = 0.3 * (np.arange(8) % 2), 0.3 * np.arange(8)
    none, some, most = information(tilts, np.arange(8))
    assert none == pytest.approx(0, abs=1e-5)
    assert none < some < most
    assert information(tilts, np.zeros(8, dtype=np.int64))[2] < most
