"""Play against coloured noise, and after the loss of a lower leg, over several seeds."""

import argparse
import math
from contextlib import suppress

import numpy as np

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.damage import Damage
from selfmodel_ros.body.samples import random_tree
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.simulated import simulated_robot
from selfmodel_ros.runs.model_file import certain_of
from selfmodel_ros.runs.play import new_play, summary_text
from selfmodel_ros.studies.homeo.outing import outing_at_play, outing_of_noise
from selfmodel_ros.studies.homeo.robot import measure
from selfmodel_ros.studies.statistics import bootstrap

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--robot", default="starfish", help="a body, or `random` for a new tree at each seed")
parser.add_argument("--rule", default="")
parser.add_argument("--seed", type=int, default=1000)
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--seconds", type=float, default=300)
parser.add_argument("--lose-leg", action="store_true", help="lose each outermost part in turn, half-way")
parser.add_argument("--physical", action="store_true", help="list the faults under physical margins")
args = parser.parse_args()


def line(found):
    return (
        f"{found['ground']:.2f} m², {100 * found['pace']:.1f} cm/s, {math.degrees(found['amplitude']):.1f}°,"
        f" {math.degrees(found['speed']):.0f}°/s, moving {found['moving']:.0%},"
        f" held back {found['held_back']:.0%}, faults {found['faults']}"
    )


grounds, delays = [], []
for seed in range(args.seed, args.seed + args.seeds):
    body = random_tree(np.random.default_rng(seed)) if args.robot == "random" else load_body(args.robot)
    if args.physical:
        with simulated_robot(body, seed) as robot, suppress(Halted):
            robot.physical = True
            spell = new_play(robot, certain_of(body), args.rule, seed)
            spell.run(args.seconds)
        print(seed, summary_text(spell.summary()), spell.faults, flush=True)
        continue
    if args.lose_leg:
        ends = [number for number in body.order if number not in body.parents]
        found = measure(
            outing_at_play(body, args.rule, args.seconds, seed, Damage(ends[seed % len(ends)], "lost"))
        )
        paces = f"{100 * found['pace_before']:.1f} then {100 * found['pace_after']:.1f} cm/s"
        delays.append(found["seconds_to_leave"] or math.inf)
        print(f"{seed} away after {delays[-1]:.1f} s; {paces}; {line(found)}", flush=True)
        continue
    outing = outing_at_play(body, args.rule, args.seconds, seed)
    play, noise = measure(outing), measure(outing_of_noise(body, outing.play, args.seconds, seed))
    grounds.append((play["ground"], noise["ground"]))
    print(f"{seed} play  {line(play)}\n     noise {line(noise)}", flush=True)
if delays:
    in_time = sum(delay <= 30 for delay in delays)
    print(f"{in_time}/{len(delays)} got away within 30 s; the median took {np.median(delays):.1f} s")
if grounds:
    play, noise = np.transpose(grounds)
    ratio = bootstrap(lambda play, noise: play.mean() / noise.mean(), play, noise)
    print(f"{play.mean():.2f} to {noise.mean():.2f} m²: {ratio.text()} times; least {min(play / noise):.1f}")
