"""Intelligent Trial and Error (Cully, Clune, Tarapore and Mouret 2015), a baseline for recovery.py.

MAP-Elites keeps the intact body's best gait for each combination of the legs' duty factors. On the damaged
robot, Bayesian optimisation searches that map. The map gets our search's own gaits, walker and penalties, and
PyBullet gives each elite its prior.
"""

from dataclasses import dataclass

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.gait.cycle import Gait, along_cycle
from selfmodel_ros.gait.evolve import Scorer
from selfmodel_ros.gait.genes import POSES, Genes
from selfmodel_ros.gait.goal import Goal
from selfmodel_ros.gait.replay import QUICK, replay
from selfmodel_ros.physics.geometry import dot, vec
from selfmodel_ros.physics.lanes import (
    WIDTH,
    Floats,
    into_lanes,
    larger,
    out_of_lanes,
    scratch,
    spread,
    store,
)
from selfmodel_ros.physics.statics import MAX_CORNERS, box_at, box_count, load_commands, settle, trunk_frame
from selfmodel_ros.physics.table import MAX_BOXES, pack
from selfmodel_ros.physics.world import World

BINS, BATCH, BATCHES = 6, 2000, 500
MOMENTS, CONTACT = 16, 0.004  # looks in a cycle; m above the floor that still counts as touching
# The trial's length, the kernel's length and the weight of uncertainty are those of the authors' ite_v2.
TRIAL_SECONDS, LENGTH, EXPLORATION = 5.0, 0.4, 0.2
TRIALS = 10


@dataclass(frozen=True)
class Map:
    gaits: list[Gait]
    duty_factors: Array
    distances: Array  # m in one trial, on the intact body


@kernel
def _heights(table: Floats, poses: Floats, heights: Floats) -> None:
    """Each box's height above the floor, at each moment of each block of cycles."""
    commands, frames = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, trunk_frame())
    down = vec(0, 0, -1)
    corners = scratch(MAX_CORNERS, down)
    for moment in range(len(poses)):
        if moment % MOMENTS == 0:
            down = vec(0, 0, -1)
        load_commands(poses, moment, 1.0, commands)
        down, contact, _, _ = settle(table, commands, down, frames, corners)
        for place in range(box_count(table)):
            depth = spread(-1)
            for corner in range(8):
                depth = larger(depth, dot(corners[8 * place + corner], down))
            store(heights, moment * len(table) + box_at(table, place), dot(contact, down) - depth)


def duty_factors(body: Body, cycles: Array) -> Array:
    """(m, legs) the share of the cycle for which each leg touches the floor."""
    weights = along_cycle(np.eye(POSES), np.arange(MOMENTS) * POSES / MOMENTS)
    poses = np.stack([into_lanes(weight @ cycles) for weight in weights], axis=1)
    heights = np.empty((len(poses), MOMENTS * (len(body) + 1), WIDTH), dtype=np.float32)
    _heights(pack(body), poses.reshape(-1, len(body), WIDTH), heights)
    touching = out_of_lanes(heights, len(cycles)).reshape(len(cycles), MOMENTS, -1) < CONTACT
    legs = [list(body.branch(number)) for number in body.order if not body.parents[number - 1]]
    return np.column_stack([touching[..., leg].any(axis=2).mean(axis=1) for leg in legs])


def trial(world: World, gait: Gait) -> float:
    """Metres forward in a trial's time; nothing for a fall."""
    walk = replay(world, gait, round(TRIAL_SECONDS / gait.stride))
    return 0.0 if walk.fell else float(walk.velocity[0] * TRIAL_SECONDS)


def build_map(body: Body, seed: int) -> Map:
    rng, genes, legs = np.random.default_rng(seed), Genes(body), body.parents.count(0)
    score, starts = Scorer(Goal(body, (body,), "forward"), genes, rng), genes.random(rng, 5 * BATCH)
    archive = GridArchive(solution_dim=starts.shape[1], dims=[BINS] * legs, ranges=[(0, 1)] * legs, seed=seed)
    emitter = IsoLineEmitter(
        archive, iso_sigma=0.04, line_sigma=0.3, initial_solutions=starts, batch_size=BATCH, seed=seed
    )
    scheduler = Scheduler(archive, [emitter])
    for _ in range(BATCHES):
        vectors = scheduler.ask()
        scheduler.tell(score(vectors, 0), duty_factors(body, genes.decode(vectors)[0]))
    poses, seconds, _ = genes.decode(archive.data("solution"))
    gaits = [Gait(cycle, float(line)) for cycle, line in zip(poses, seconds, strict=True)]
    with World(body, **QUICK) as world:
        return Map(gaits, archive.data("measures"), np.array([trial(world, gait) for gait in gaits]))


def adapt(known: Map, robot: Body) -> Gait:
    """The best of ten trials, each of the elite with the highest upper confidence bound."""
    process = GaussianProcessRegressor(Matern(LENGTH, nu=2.5), alpha=1e-3, optimizer=None)
    tried, distances = [], []
    with World(robot) as world:
        for _ in range(TRIALS):
            shift, doubt = process.predict(known.duty_factors, return_std=True)
            bounds = known.distances + shift + EXPLORATION * doubt
            bounds[tried] = -np.inf  # the simulation would only repeat itself
            tried.append(int(bounds.argmax()))
            distances.append(trial(world, known.gaits[tried[-1]]))
            process.fit(known.duty_factors[tried], distances - known.distances[tried])
    return known.gaits[tried[np.argmax(distances)]]
