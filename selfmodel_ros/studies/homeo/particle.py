"""The particle: its error against the formula, and learning from a free system that is unstable or not."""

import numpy as np
from matplotlib.figure import Figure

from selfmodel_ros.body.parts import Array
from selfmodel_ros.homeokinesis.particle import TAU, expected_error, learning_run, measured_error
from selfmodel_ros.studies.homeo.finding import Finding, table
from selfmodel_ros.studies.plots import COLORS, draw_band, new_figure
from selfmodel_ros.studies.statistics import Estimate

KAPPAS = (-2.0, -1.0, 0.0, 1.0, 2.0, 4.0, 7.0, 10.0)
FREE_KAPPAS = (-1.0, 0.0, 1.0)
HELD = 0.35  # root-mean-square x; half of what the steadiest of the free systems has


def study(seeds: range) -> Finding:
    rng = np.random.default_rng(seeds[0])
    errors = [{"kappa": k, "measured": measured_error(k, rng), "formula": expected_error(k)} for k in KAPPAS]
    runs = np.array([[learning_run(k, np.random.default_rng(seed)) for seed in seeds] for k in FREE_KAPPAS])
    spreads = np.sqrt(np.square(runs[:, :, -runs.shape[2] // 10 :, 0]).mean(axis=2))
    learning = [
        {
            "kappa_0": kappa_0,
            "seeds": len(seeds),
            "stabilised": int(((logs[:, -1, 1] > 0) & (spread < HELD)).sum()),
            "final_kappa": logs[:, -1, 1].mean(),
            "final_rms_x": spread.mean(),
        }
        for kappa_0, logs, spread in zip(FREE_KAPPAS, runs, spreads, strict=True)
    ]
    text = table(
        ("κ", "Measured E", "Formula", "Eq. 4 as printed"),
        (
            (f"{e['kappa']:g}", f"{e['measured']:.4f}", f"{e['formula']:.4f}", f"{e['formula'] / TAU:.3f}")
            for e in errors
        ),
    ) + table(
        ("κ₀", f"Stabilised, of {len(seeds)}", "Final κ", "Final RMS x"),
        (
            (f"{e['kappa_0']:g}", e["stabilised"], f"{e['final_kappa']:.1f}", f"{e['final_rms_x']:.3f}")
            for e in learning
        ),
    )
    return Finding({"errors": errors, "learning": learning}, text, {"particle": _draw(errors, runs)})


def _draw(errors: list[dict[str, float]], runs: Array) -> Figure:
    figure = new_figure("A noisy particle learns to hold itself at x = 0", 11, 3.8)
    error, kappa, place = figure.subplots(1, 3)
    grid = np.linspace(KAPPAS[0], KAPPAS[-1])
    error.plot(grid, [expected_error(k) for k in grid], color="gray", label="σ² (1 − exp(−2κτ)) / 4κ")
    error.plot(KAPPAS, [e["measured"] for e in errors], "o", color="black", label="measured")
    error.set(xlabel="κ", ylabel="E")
    time = TAU * np.arange(1, runs.shape[2] + 1)
    for kappa_0, logs, color in zip(FREE_KAPPAS, runs, COLORS, strict=False):
        for axes, values in ((kappa, logs[..., 1]), (place, np.abs(logs[..., 0]))):
            low, middle, high = np.quantile(values, (0.05, 0.5, 0.95), axis=0)
            draw_band(axes, time, Estimate(middle, low, high), f"κ₀ = {kappa_0:g}", color)
    kappa.axhline(0, color="gray", linewidth=0.5)
    kappa.set(xlabel="time", ylabel="κ = κ₀ + κ_c (median, 5% to 95%)", xlim=(0, 100))
    place.set(xlabel="time", ylabel="|x| (median, 5% to 95%)", xlim=(0, 30))
    error.legend()
    kappa.legend()
    return figure
