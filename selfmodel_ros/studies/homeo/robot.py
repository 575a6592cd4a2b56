"""A simulated robot at play, beside coloured noise of the same amplitude and speed."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from selfmodel_ros.studies.homeo.finding import Finding, table
from selfmodel_ros.studies.homeo.outing import AWAY, CELL, Outing
from selfmodel_ros.studies.plots import COLORS, new_figure

SHOWN = 15.0  # s of the joints' angles
MATCH = 0.2  # the share by which the noise's amplitude and speed may differ from play's


def compare(play: Outing, noise: Outing) -> Finding:
    outings = {"play": play, "noise": noise}
    numbers = {name: measure(outing) for name, outing in outings.items()}
    ratio = numbers["play"]["ground"] / numbers["noise"]["ground"]
    text = table(
        ("", "Ground, m²", "Pace, cm/s", "Amplitude", "Speed", "Moving", "Held back", "Faults"),
        (
            (
                name,
                f"{found['ground']:.2f}",
                f"{100 * found['pace']:.1f}",
                f"{math.degrees(found['amplitude']):.1f}°",
                f"{math.degrees(found['speed']):.0f}°/s",
                f"{found['moving']:.0%}",
                f"{found['held_back']:.0%}",
                len(found["faults"]),
            )
            for name, found in numbers.items()
        ),
    )
    text += f"Play covered {ratio:.1f} times the ground that noise did.\n"
    if not all(
        math.isclose(numbers["noise"][key], numbers["play"][key], rel_tol=MATCH)
        for key in ("amplitude", "speed")
    ):
        text += "The noise could not match this play's amplitude and speed, so that ratio says little.\n"
    if play.damaged_at is not None:
        delay = numbers["play"]["seconds_to_leave"]
        when = "never got" if delay is None else f"took {delay:.1f} s to get"
        text += f"After the damage it {when} {100 * AWAY:.0f} cm from that place.\n"
    return Finding({**numbers, "ground_ratio": ratio}, text, {"robot": _draw(outings)})


def measure(outing: Outing) -> dict[str, Any]:
    found = {**outing.play.summary(), "ground": outing.ground[-1], "pace": outing.pace()}
    if (time := outing.damaged_at) is not None:
        found |= {"damaged_at": time, "seconds_to_leave": outing.seconds_to_leave(time)}
        found |= {"pace_before": outing.pace(end=time), "pace_after": outing.pace(start=time)}
    return found


def _draw(outings: dict[str, Outing]) -> Figure:
    figure = new_figure("Play beside coloured noise of the same amplitude and speed", 11, 6)
    axes = figure.subplot_mosaic("tg;tj;te")
    for (name, outing), color in zip(outings.items(), (COLORS[3], COLORS[0]), strict=True):
        axes["t"].plot(*outing.track.T, color=color, linewidth=0.8, label=name)
        axes["g"].plot(outing.play.times, outing.ground, color=color)
    outing = outings["play"]
    play, damaged_at = outing.play, outing.damaged_at
    begin = max((play.times[-1] if damaged_at is None else damaged_at + SHOWN / 2) - SHOWN, 0)
    shown = (play.times >= begin) & (play.times <= begin + SHOWN)
    axes["j"].plot(play.times[shown], np.degrees(play.measured[shown]), linewidth=0.8)
    axes["e"].semilogy(play.times[1:], play.errors[1:], color=COLORS[3], linewidth=0.8)
    if damaged_at is not None:
        axes["t"].plot(*outing.track[np.argmax(play.times >= damaged_at)], "x", color="red", label="damage")
        for panel in "gje":
            axes[panel].axvline(damaged_at, color="red", linewidth=0.8)
    axes["t"].set(title="The trunk from above", xlabel="x (m)", ylabel="y (m)")
    axes["t"].set_aspect("equal", "datalim")
    axes["t"].legend()
    axes["g"].set(ylabel=f"m² of {100 * CELL:.0f} cm squares")
    axes["j"].set(ylabel="joints in play (°)")
    axes["e"].set(ylabel="prediction error", xlabel="time (s)")
    return figure
