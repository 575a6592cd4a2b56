"""From a body to a gait: search on the walker, then let PyBullet polish and pick."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import CannotWalk, Gait, heading_of
from selfmodel_ros.gait.evolve import Scorer, advance, start_runs
from selfmodel_ros.gait.genes import Genes, driven_joints
from selfmodel_ros.gait.goal import Goal
from selfmodel_ros.gait.jury import Entry, Jury
from selfmodel_ros.gait.ordeal import Ordeal
from selfmodel_ros.gait.safety import CycleCheck

ROUNDS = ((20, 40), (12, 40), (8, 60))  # runs that are left, and their generations, at an effort of 1
REPAIRS = ((8, 25),) * 2  # further rounds, for as long as the leaders fail the check
SLOWER = (1.5, 2.25)  # the same poses at a slower tempo, where momentum spoils what the walker promised
POLISHES, NEIGHBOURS, POLISH_STEP = 2, 4, 0.05
MOST_POLISHES, STEADY = 8, 0.7  # go on while the worst progress is below this share of the mean headway
CAUTIONS = (1.0, 2.5)  # if no brisk gait is safe, the search is repeated slower and with heavier penalties
SLOWEST = 0.02  # reaches a second; less than this is not walking


def find_gait(
    body: Body,
    direction: str = "forward",
    ensemble: Sequence[Body] = (),
    seed: int = 0,
    effort: float = 1.0,
) -> Gait:
    """The best gait found that is safe across the ensemble, or CannotWalk.

    The time taken grows in step with `effort`.
    """
    heading_of(direction)
    if not 0 < effort <= 100:
        raise BadInput(f"the effort must be above 0 and at most 100, not {effort}")
    if not driven_joints(body):
        raise CannotWalk("this body cannot walk: none of its joints can be driven; repair one")
    goal, rng = Goal(body, ensemble or (body,), direction), np.random.default_rng(seed)
    with Jury(goal, rng) as jury:
        for caution in CAUTIONS:
            score = Scorer(goal, Genes(body, caution), rng, caution)
            best = _search(score, jury, rng, effort)
            if best and best.merit >= SLOWEST * goal.reach:
                return replace(best.gait, body_hash=body_hash(body), velocity=best.velocity)
    raise CannotWalk(
        f"this body cannot walk {direction.replace('turn_', 'in a turn to the ')}: no gait made headway"
        " without a fall, a collision or an overload; check the joints' ranges and torques, or try another"
        " direction"
    )


def _search(score: Scorer, jury: Jury, rng: np.random.Generator, effort: float) -> Entry | None:
    is_safe = CycleCheck(score.goal.ensemble)

    def entries(vectors: Array, slowness: float, sure_of_a_try: int) -> list[Entry]:
        """Those that pass the check. After the first few, only those that the walker favours are tried."""
        poses, seconds, _ = score.genes.decode(vectors)
        hopes = score.hopes(vectors) / slowness
        passed = np.flatnonzero(is_safe(poses) & (hopes >= SLOWEST * score.goal.reach))
        hopes[passed[:sure_of_a_try]] = np.inf
        gaits = (Gait(poses[at], float(seconds[at]) * slowness, score.goal.direction) for at in passed)
        return [Entry(gait, vectors[at], slowness, hopes[at]) for gait, at in zip(gaits, passed, strict=True)]

    scale = effort**0.5  # of both the breadth and the depth
    runs = start_runs(score, rng, round(ROUNDS[0][0] * scale) + 1)
    finalists: list[Array] = []
    for number, (count, generations) in enumerate(ROUNDS + REPAIRS):
        runs = runs[: round(count * scale) + 1]
        # The teams are a small sample, and may lack the few bodies for which the leaders fail the check.
        if number and (objector := is_safe.objector(score.genes.decode(np.array(finalists[:4]))[0])):
            score.heed(objector)
        elif number >= len(ROUNDS):
            break
        runs = advance(runs, score, round(generations * scale) + 1)
        finalists = [run.best for run in runs] + finalists[len(runs) :]
    field = entries(np.array(finalists), 1, len(runs))
    for slowness in SLOWER:
        field += entries(np.array(finalists[: len(runs)]), slowness, 0)
    best = jury.best(field)
    for polish in range(round(MOST_POLISHES * effort)):
        if best is None:
            break
        is_steady = min(best.progress) >= STEADY * score.goal.headway(best.velocity)
        if is_steady and polish >= round(POLISHES * effort):
            break
        # The walker weeds out the neighbours that are plainly worse, at a thousandth of PyBullet's cost.
        # It is taken to misjudge them as it does the leader, so it favours those that cancel a veer.
        bias = np.multiply(best.velocity, best.slowness) - score.velocity(best.genes)
        nearby = best.genes + rng.normal(0, POLISH_STEP, (128, len(best.genes)))
        nearby = nearby[np.argsort(-score.thoroughly(nearby, bias))[:16]]
        neighbours = entries(nearby, best.slowness, NEIGHBOURS)[:NEIGHBOURS]
        best = jury.best([best, *neighbours])
        field += neighbours
    stays_upright = Ordeal(score.goal, rng.spawn(1)[0])
    while best and best.merit >= SLOWEST * score.goal.reach and not stays_upright(best.gait):
        best.harmful = True
        best = jury.best(field)
    return best


def retry(gait: Gait, body: Body, ensemble: Sequence[Body], seed: int = 0) -> Vector | None:
    """Put a stored gait to the search's own tests. Gives its velocity, or None if it does harm."""
    too_fast = (gait.joint_speeds > [part.speed for part in body.parts]).any()
    if too_fast or not CycleCheck(ensemble)(gait.poses[None])[0]:
        return None
    goal, rng = Goal(body, ensemble, gait.direction), np.random.default_rng(seed)
    with Jury(goal, rng) as jury:
        passed = jury.best([Entry(gait)])
    return passed.velocity if passed and Ordeal(goal, rng)(gait) else None
