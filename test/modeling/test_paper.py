from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros import SelfModeler
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import objective_error
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput, CouldNotTell
from selfmodel_ros.modeling.paper import climber, genotype
from selfmodel_ros.modeling.paper.estimator import PaperEstimator
from selfmodel_ros.modeling.paper.explorer import PaperExplorer, disagreement, unreliability
from selfmodel_ros.modeling.paper.prediction import predictor, sensed
from selfmodel_ros.modeling.paper.variants import VARIANTS, Stream, one_or_two_down
from selfmodel_ros.physics.statics import Statics

STARFISH = load_body("starfish")
PARTS = STARFISH.part_set()


def trials_of(actions, body=STARFISH):
    tilts = Statics().tilts([body], actions)[0]
    return [
        Trial(tuple(action), tuple(tilt))
        for action, tilt in zip(actions.tolist(), tilts.tolist(), strict=True)
    ]


def identify(variant, seed, body=STARFISH, **options):
    estimator, explorer = (
        PaperEstimator(body.part_set(), variant, seed, **options),
        PaperExplorer(body.part_set(), variant, seed),
    )
    belief = estimator.update(log := [])
    while not belief.sure:
        log += trials_of(explorer.choose(belief, log)[None], body)
        belief = estimator.update(log)
    return belief, log


def test_the_place_gene_runs_clockwise_from_the_front_left_corner():
    genes = np.zeros((5, 8, 2))
    genes[:, 0, 1] = 0, 0.125, 0.25, 0.625, 0.875
    places = [body.joints[0].place[:2] for body in genotype.translate(PARTS, genes)]
    assert np.allclose(places, [(0.05, 0.05), (0.05, 0), (0.05, -0.05), (-0.05, 0), (0, 0.05)])


def test_the_parent_gene_covers_all_lower_numbers_evenly():
    genes = np.broadcast_to((np.arange(840)[:, None, None] + 0.5) / 840, (840, 8, 2))
    for row, parents in enumerate(genotype.decode(genes)[0].T):
        assert np.bincount(parents).tolist() == [840 // (row + 1)] * (row + 1)
    assert genotype.translate(PARTS, np.ones((1, 8, 2)))[0].parents == list(range(8))


def test_genotypes_are_recovered_from_bodies():
    rng = np.random.default_rng(0)
    for body in [STARFISH, *genotype.translate(PARTS, rng.random((30, 8, 2)))]:
        (again,) = genotype.translate(PARTS, genotype.genotype_of(body, rng)[None])
        assert again.structure == body.structure
        assert objective_error(again, body) < 1e-9


def test_a_mutation_changes_one_gene_by_a_gaussian():
    rng = np.random.default_rng(0)
    genes = rng.random((4000, 8, 2))
    children = genotype.mutated(genes, steps := genotype.mutations(rng, genes.shape))
    assert ((children != genes).sum(axis=(1, 2)) == 1).all()
    assert (children != genes).sum(axis=0).min() > 200
    assert children.min() >= 0 and children.max() <= 1
    assert steps.sum(axis=(1, 2)).std() == pytest.approx(genotype.MUTATION, rel=0.05)


def test_half_the_children_take_half_their_rows_from_one_other_model():
    sources = climber.donors(np.random.default_rng(0), 400, 15, 8)
    foreign = sources != np.arange(15)[:, None]
    assert foreign.any(axis=2).mean() == pytest.approx(0.5, abs=0.02)
    assert foreign.mean() == pytest.approx(0.25, abs=0.02)
    assert max(len(set(rows)) for rows in sources.reshape(-1, 8).tolist()) == 2


def test_the_climber_tries_200_children_of_each_model_and_keeps_only_better_ones():
    start, seen = np.random.default_rng(0).random((15, 8, 2)), []

    def distance(genes):
        seen.append(np.abs(genes - 0.5).sum(axis=(1, 2)))
        return seen[-1]

    genes, errors = climber.climb(start, distance, np.random.default_rng(1))
    assert np.shape(seen) == (201, 15)
    assert np.array_equal(errors, np.min(seen, axis=0)) and np.array_equal(errors, distance(genes))
    assert np.array_equal(climber.climb(start, lambda _: np.ones(15), np.random.default_rng(1))[0], start)


def test_the_three_equations_on_worked_examples():
    tilts = np.radians([[[1, 2], [0, 0]], [[3, 8], [0, -4]]])  # two models, two actions
    assert np.degrees(climber.subjective_errors(tilts, np.radians([[1, 1], [1, 1]]))) == pytest.approx(
        [3 / 4, 15 / 4]
    )
    assert disagreement(tilts) == pytest.approx([(1 + 9) / 2, (0 + 4) / 2])
    assert unreliability(tilts, np.zeros_like(tilts)) == pytest.approx([14 / 4, 4 / 4])


def test_looked_up_tables_predict_what_the_translated_bodies_do():
    rng = np.random.default_rng(0)
    parts = replace(
        PARTS,
        parts=(
            replace(PARTS.parts[0], direction=-1),
            replace(PARTS.parts[1], axis="swinging"),
            *PARTS.parts[2:],
        ),
    )
    genes, actions = rng.random((40, 8, 2)), rng.uniform(-1, 1, (20, 8))
    expected = sensed(Statics().tilts(genotype.translate(parts, genes), actions))
    assert np.isclose(predictor(parts, Statics(), actions)(genes), expected, atol=1e-3).mean() > 0.995


def test_each_variant_has_36_actions_in_its_range():
    for variant, reach in (("base", 60), ("i", 30)):
        actions = np.degrees(PaperExplorer(PARTS, variant).actions)
        assert actions.shape == (36, 8) and reach - 2 < np.abs(actions).max() <= reach
    actions = np.degrees(one_or_two_down(PARTS))
    assert np.allclose(np.abs(actions), 30) and len(np.unique(actions, axis=0)) == 36
    assert (actions < 0).sum(axis=1).tolist() == [1] * 8 + [2] * 28


def test_actions_respect_limits_and_directions():
    parts = replace(
        PARTS, parts=(replace(PARTS.parts[0], limits=(-0.1, 0.2), direction=-1), *PARTS.parts[1:])
    )
    assert one_or_two_down(parts)[:2, 0].tolist() == [0.2, -0.1]
    first = PaperExplorer(parts, "base").actions[:, 0]
    assert first.min() >= -0.1 and first.max() <= 0.2


def test_a_run_takes_16_different_actions_and_nears_the_robot():
    belief, log = identify("iii", 1)
    assert len({trial.command for trial in log}) == len(log) == belief.actions == 16
    assert len(belief.ensemble) == 15 and not belief.doubt
    assert objective_error(belief.best, STARFISH) < 0.06  # a random model is about 0.17 m off
    assert belief.fit_error < np.radians(1)


def test_a_small_robot_is_sure_once_its_actions_run_out():
    small = replace(STARFISH, parts=STARFISH.parts[:2], joints=STARFISH.joints[:2])
    belief, log = identify("ii", 0, small)
    assert len(log) == 3
    with pytest.raises(CouldNotTell):
        PaperExplorer(small.part_set(), "ii").choose(belief, log)


def test_the_answer_does_not_depend_on_how_the_log_arrived():
    log = trials_of(np.random.default_rng(0).uniform(-0.5, 0.5, (40, 8)))
    log[0] = log[3] = Trial(log[0].command, None, status="tilt")
    stepwise = PaperEstimator(PARTS, "iv", 3, generations=5)
    stepwise.update(log[5:8])  # another run's log
    answers = [stepwise.update(log[:count]) for count in (1, 2, 6, 38, 40)]
    for answer in answers[2::2]:
        assert PaperEstimator(PARTS, "iv", 3, generations=5).update(log[: answer.actions]) == answer


def test_eq_3_steers_away_from_the_action_that_mutants_disagree_about():
    log = trials_of(one_or_two_down(PARTS)[:1])
    belief = replace(PaperEstimator(PARTS, "iii").update([]), ensemble=(STARFISH,) * 64)
    offered = np.radians([[-30, -20, -10, -40] * 2, [30] * 8])  # it stands on its legs, or lies on its trunk
    for variant, expected in (("ii", offered[0]), ("iii", offered[1])):  # Eq. 2 alone is a tie
        assert np.array_equal(PaperExplorer(PARTS, variant).choose(belief, log, offered), expected)


def test_eq_2_picks_the_unused_candidate_with_most_variance():
    offered = np.random.default_rng(0).uniform(-0.5, 0.5, (9, 8))
    belief = PaperEstimator(PARTS, "ii", generations=5).update(log := trials_of(one_or_two_down(PARTS)[:1]))
    ranked = offered[np.argsort(-Statics().tilts(belief.ensemble, offered).var(axis=0).sum(axis=1))]
    explorer = PaperExplorer(PARTS, "ii")
    assert np.array_equal(explorer.choose(belief, log, offered), ranked[0])
    log.append(Trial(tuple(ranked[0].round(5)), None, status="tilt"))
    assert np.array_equal(explorer.choose(belief, log, offered), ranked[1])


def test_agreement_through_crossover_is_not_confidence():
    belief = PaperEstimator(PARTS, "iv").update(trials_of(one_or_two_down(PARTS)[[0, 1, 2, 3]]))
    assert sum(body.faces[0] == belief.best.faces[0] for body in belief.ensemble) >= 12
    assert belief.confidence < 0.1  # no lower leg has been down yet


def test_a_dead_sensor_ends_in_doubt():
    log = [Trial(tuple(action), (0.0, 0.0)) for action in one_or_two_down(PARTS)[:16]]
    belief = PaperEstimator(PARTS, "ii", generations=10).update(log)
    assert "sensor" in belief.doubt and belief.confidence == 0


def test_pybullet_climbs_from_the_same_genes_as_the_solver():
    body = replace(STARFISH, parts=STARFISH.parts[:1], joints=STARFISH.joints[:1])
    parts, log = PartSet(body.trunk, body.parts), trials_of(np.radians([[-30.0]]), body)
    solver, bullet = (
        PaperEstimator(parts, "iii", 0, physics, generations=2).update(log)
        for physics in ("statics", "pybullet")
    )
    start = genotype.translate(parts, Stream.MODELS.generator(0).random((15, 1, 2)))
    assert bullet.best.structure == body.structure and set(bullet.ensemble) != set(start)
    assert bullet.fit_error == pytest.approx(solver.fit_error, abs=np.radians(0.5))


def test_an_unknown_variant_lists_the_known_ones():
    with pytest.raises(BadInput, match="base, i, ii, iii, iv"):
        PaperEstimator(PARTS, "v")


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_library_s_front_door_leads_to_each_variant(variant):
    modeler, log = SelfModeler("starfish", seed=2, method=variant), []
    estimator, explorer = PaperEstimator(PARTS, variant, 2), PaperExplorer(PARTS, variant, 2)
    for _ in range(2):
        log += trials_of(explorer.choose(estimator.update(log), log)[None])
        assert tuple(modeler.ask()) == log[-1].command
        modeler.tell(log[-1].command, log[-1].tilt)
    assert modeler.best == estimator.update(log).best
