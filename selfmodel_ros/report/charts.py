"""The report's charts, laid out for the template's SVG. matplotlib would take longer than a short run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 508, 12, 252  # the plot's edges in the template's view box


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    notes: Sequence[str] = ()  # shown when the pointer rests on a point


def line_chart(title: str, x_label: str, series: Sequence[Series], top: float = 0.0) -> dict[str, Any]:
    """Lines over whole numbers, from 0 up to at least `top`."""
    x_ticks = _ticks(0, max(max(line.x) for line in series), finest=1)
    y_ticks = _ticks(0, max(top, *(max(line.y) for line in series)))
    return _chart(title, x_label, series, x_ticks, y_ticks)


def agreement_chart(title: str, x_label: str, series: Sequence[Series]) -> dict[str, Any]:
    """Points that ought to lie on the diagonal."""
    values = [value for points in series for value in (*points.x, *points.y)]
    ticks = _ticks(min(values), max(values))
    return _chart(title, x_label, series, ticks, ticks) | {"ideal": (_BOTTOM, _TOP)}


def miss_chart(title: str, x_label: str, series: Sequence[Series]) -> dict[str, Any]:
    """Points over whole numbers, which ought to lie at 0."""
    reach = max(1.0, *(abs(value) for points in series for value in points.y))
    x_ticks = _ticks(0, max(max(points.x) for points in series), finest=1)
    return _chart(title, x_label, series, x_ticks, _ticks(-reach, reach)) | {
        "ideal": [(_TOP + _BOTTOM) / 2] * 2
    }


def _ticks(low: float, high: float, finest: float = 0.01) -> list[float]:
    """Round values that span a range in at most eight steps."""
    rough = max((high - low) / 6, finest)
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(low / step)
    return [index * step for index in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _chart(
    title: str, x_label: str, series: Sequence[Series], x_ticks: list[float], y_ticks: list[float]
) -> dict[str, Any]:
    def across(values: Sequence[float]) -> list[float]:
        return np.interp(values, (x_ticks[0], x_ticks[-1]), (_LEFT, _RIGHT)).round(1).tolist()

    def down(values: Sequence[float]) -> list[float]:
        return np.interp(values, (y_ticks[0], y_ticks[-1]), (_BOTTOM, _TOP)).round(1).tolist()

    def points(line: Series) -> list[tuple[float, float, str]]:
        notes = line.notes or [f"{y:.3g} at {x:g}" for x, y in zip(line.x, line.y, strict=True)]
        return list(zip(across(line.x), down(line.y), notes, strict=True))

    return {
        "title": title,
        "x_label": x_label,
        "edges": (_LEFT, _RIGHT, _TOP, _BOTTOM),
        "x_ticks": [(at, f"{tick:g}") for at, tick in zip(across(x_ticks), x_ticks, strict=True)],
        "y_ticks": [(at, f"{tick:g}") for at, tick in zip(down(y_ticks), y_ticks, strict=True)],
        "series": [(line.name, points(line)) for line in series],
    }
