"""What the studies' figures share. They use no pyplot, so they need no display."""

import io
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.studies.statistics import Estimate

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLORS = ("#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#000000", "#CC79A7")


def new_figure(title: str, width: float = 8, height: float = 4.5) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title)
    return figure


def draw_band(axes: Axes, x: ArrayLike, estimate: Estimate, label: str, color: str, **style: Any) -> None:
    """A curve inside its confidence interval."""
    axes.plot(x, estimate.value, label=label, color=color, **style)
    axes.fill_between(x, estimate.low, estimate.high, color=color, alpha=0.18, linewidth=0)


def save_figure(figure: Figure, folder: RunFolder, name: str) -> None:
    """Write NAME.png and NAME.svg. The same figure gives the same bytes."""
    for kind, metadata in (("png", None), ("svg", {"Date": None})):
        content = io.BytesIO()
        with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
            figure.savefig(content, format=kind, dpi=130, metadata=metadata)
        folder.write(f"{name}.{kind}", content.getvalue())
