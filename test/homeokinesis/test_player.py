import numpy as np
import pytest

from selfmodel_ros.errors import BadInput
from selfmodel_ros.homeokinesis.player import Player, Runaway
from selfmodel_ros.homeokinesis.rules import DEFAULT_RULE, RULES, check_duration, checked_rule
from selfmodel_ros.homeokinesis.unit import Design, make_units


def closed_loop(player, joints, steps, roll=0.0):
    """Servos that go most of the way to their goals in a step, on a trunk that keeps its tilt."""
    x, path = np.array([0.0] * joints + [roll, 0.0]), []
    for _ in range(steps):
        x[:joints] += 0.9 * (player.step(x) - x[:joints])
        path.append(x[:joints].copy())
    return np.array(path)


@pytest.mark.parametrize("joints", [1, 2, 3, 8, 16])
def test_the_default_keeps_every_joint_moving(joints):
    windows = closed_loop(Player(joints), joints, 3000)[200:].reshape(-1, 100, joints)
    assert windows.std(axis=1).min() > 0.1


def test_the_default_makes_smaller_strokes_while_the_trunk_leans_far():
    player = Player(8)
    level, leaning, level_again = (closed_loop(player, 8, 400, roll)[200:].std() for roll in (0, 1, 0))
    assert 0.3 < leaning < 0.8 * level
    assert level_again == pytest.approx(level, rel=0.05)


def test_the_1999_rule_comes_to_rest_and_its_successors_do_not():
    spread = {rule: closed_loop(Player(8, rule), 8, 3000)[-500:].std(axis=0).mean() for rule in RULES}
    assert spread.pop("1999") < 0.1
    assert min(spread.values()) > 0.3


@pytest.mark.parametrize("rule", RULES)
def test_a_seed_repeats_and_motor_values_stay_in_range(rule):
    first, again, other = (closed_loop(Player(4, rule, seed), 4, 300) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    assert np.abs(first).max() <= 1


def test_dep_is_the_published_rule():
    player, rng = Player(3, "dep"), np.random.default_rng(0)
    W, h, u, seen = np.zeros((3, 5)), np.zeros(3), np.zeros(3), []
    for step in range(20):
        last, u = u, player.step(rng.normal(0, 0.3, 5))
        seen.append(player.units.seen[0, step, :5].copy())
        if step >= 2:
            W += 0.1 * (np.outer(seen[-1] - seen[-2], seen[-2] - seen[-3])[:3] - W)
            h = 0.999 * h - np.clip(0.1 * last, -0.05, 0.05)
            K = 1.5 * W / np.linalg.norm(W[:, :3], axis=1, keepdims=True)
            assert u == pytest.approx(np.tanh(K @ seen[-1] + h))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_sensor_that_is_not_finite_is_refused_and_teaches_nothing(rule, value):
    player = Player(2, rule)
    closed_loop(player, 2, 10)
    before = player.units.tobytes()
    with pytest.raises(Runaway, match="sensor 2 is not a finite"):
        player.step(np.array([0, value, 0, 0]))
    assert player.units.tobytes() == before


@pytest.mark.parametrize("rule", RULES)
def test_weights_that_diverge_are_reported(rule):
    player = Player(2, rule)
    player.units.response_rate = 50.0
    with pytest.raises(Runaway, match="diverged"):
        closed_loop(player, 2, 100)


def test_rules_are_understood_as_typed():
    assert [checked_rule(name) for name in ("", " Sox ", "DEP")] == [DEFAULT_RULE, "sox", "dep"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Player(8, "hebb"), "choose from cyclic, dep, sox, 1999"),
        (lambda: Player(17), "1 to 18 sensors"),
        (lambda: Player(8).step(np.zeros(8)), "8 joints, roll and pitch"),
        (lambda: make_units(Design(2, 1, "quartic")), "choose from unchanged"),
        (lambda: make_units(Design(5, 1, "cubic")), "predictor terms"),
        (lambda: make_units(Design(2, 1, horizon=32)), "horizon"),
        (lambda: check_duration(301, physical=True), "1 to 300 seconds"),
        (lambda: check_duration(np.nan, physical=False), "not nan"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(BadInput, match=message):
        call()
