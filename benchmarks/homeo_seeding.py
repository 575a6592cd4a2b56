"""Do cycles found in play help the gait search? Paired searches, with and without them."""

import argparse
import time

import numpy as np

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.gait.search import find_gait
from selfmodel_ros.studies.homeo.outing import outing_at_play
from selfmodel_ros.studies.statistics import mean_of

WINDOW, PERIODS = 40, range(6, 21)  # steps


def cycles_in(commands):
    """One period from each window: that after which the pose comes back most closely."""
    for start in range(0, len(commands) - WINDOW + 1, WINDOW):
        window = commands[start : start + WINDOW]
        gaps = np.array([np.square(window[lag:] - window[:-lag]).mean() for lag in PERIODS])
        period = PERIODS[np.argmax(gaps <= gaps.min() + 0.1 * np.ptp(gaps))]  # not a multiple of it
        yield window[:period]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--robot", default="starfish")
parser.add_argument("--effort", type=float, default=1.0)
parser.add_argument("--seeds", type=int, default=8)
args = parser.parse_args()
body, speeds = load_body(args.robot), []
for seed in range(1000, 1000 + args.seeds):
    start = time.process_time()
    found = list(cycles_in(outing_at_play(body, "", 120, seed).play.commands))
    speeds.append([100 * find_gait(body, seed=seed, effort=args.effort, cycles=c).speed for c in ((), found)])
    print(seed, np.round(speeds[-1], 1), f"cm/s; {time.process_time() - start:.0f} s", flush=True)
plain, seeded = np.transpose(speeds)
print(
    f"plain {mean_of(plain).text()}, seeded {mean_of(seeded).text()}, gain {mean_of(seeded - plain).text()}"
)
