"""Pictures of bodies, drawn without a display: for the image topic, and of a whole run."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import rotation_from_rpy
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.report.scene import COLORS, Box, boxes_of, earlier_boxes, moment, on_floor
from selfmodel_ros.runs.words import percent

_PAPER, _SHADOW, _INK = "#f5f7fa", "#d9dfe8", "#1f2937"
# Its rows are the picture's right, its down, and the way into it. The robot's front is to the lower right.
_VIEW = rotation_from_rpy((math.radians(132), 0, 0)) @ rotation_from_rpy((0, 0, math.radians(-28)))
_LIGHT = np.array([0.35, -0.25, 0.9])


def picture(belief: Belief) -> NDArray[np.uint8]:
    """(360, 640, 3) RGB: the best body, with its unsure parts marked, beside its two likeliest rivals."""
    shares = Counter(body.structure for body in belief.ensemble)
    examples = {body.structure: body for body in belief.ensemble}
    rivals = [structure for structure, _ in shares.most_common(3) if structure != belief.best.structure][:2]
    image = Image.new("RGB", (640, 360), _PAPER)
    best = boxes_of(belief.best, [part.face for part in belief.parts])
    caption = moment(belief.actions, belief.confidence)
    image.paste(_panel(best, (430 if rivals else 640, 360), caption, 16))
    for row, structure in enumerate(rivals):
        agrees = [
            float(ours == theirs) for ours, theirs in zip(belief.best.structure, structure, strict=True)
        ]
        caption = f"rival: {percent(shares[structure] / len(belief.ensemble))} of the models"
        image.paste(_panel(boxes_of(examples[structure], agrees), (210, 180), caption, 12), (430, 180 * row))
    return np.asarray(image)


def storyboard(body: Body, history: Sequence[Mapping[str, Any]]) -> Image.Image:
    """The best guess at up to four moments of a run, from the first reading to the last."""
    entries = [entry for entry in history if entry["actions"]] or history
    chosen = [entries[index] for index in sorted({round(at) for at in np.linspace(0, len(entries) - 1, 4)})]
    scenes = [earlier_boxes(body, entry) for entry in chosen]
    width, height = 1000, 800  # twice the final size, which smooths the edges
    zoom = min(_fit(on_floor(boxes), (width, height), 48)[0] for boxes in scenes)
    image = Image.new("RGB", (width * len(chosen), height))
    for column, (entry, boxes) in enumerate(zip(chosen, scenes, strict=True)):
        caption = moment(entry["actions"], entry["confidence"])
        image.paste(_panel(boxes, (width, height), caption, 48, zoom), (width * column, 0))
    return image.reduce(2)


def _fit(boxes: Sequence[Box], size: tuple[int, int], letters: int) -> tuple[float, Array]:
    """The most pixels a metre at which the boxes fit above a caption, and their middle as seen."""
    seen = np.concatenate([box.corners for box in boxes]) @ _VIEW[:2].T
    room = np.subtract(size, (2 * letters, 4 * letters))
    return float((room / np.ptp(seen, axis=0)).min()), (seen.min(axis=0) + seen.max(axis=0)) / 2


def _panel(
    boxes: Sequence[Box], size: tuple[int, int], caption: str, letters: int, zoom: float | None = None
) -> Image.Image:
    boxes = on_floor(boxes)
    most, middle = _fit(boxes, size, letters)
    view = _VIEW * (zoom or most)
    origin = np.append(np.divide(size, 2) - (0, letters) - middle * (zoom or most), 0)
    image = Image.new("RGB", size, _PAPER)
    pen = ImageDraw.Draw(image)
    for box in boxes:
        cast = (box.corners - box.corners[:, 2:] * _LIGHT / _LIGHT[2]) @ view.T + origin
        for _, _, face in _FACES:
            pen.polygon(cast[face, :2].ravel().tolist(), _SHADOW)
    pixels, depths = np.array(image), np.full(size[::-1], np.inf, dtype=np.float32)
    for box in boxes:
        _paint(box, box.corners @ view.T + origin, pixels, depths, letters / 16)
    image = Image.fromarray(pixels)
    pen = ImageDraw.Draw(image)
    for box in boxes:
        top = view @ (box.center + box.axes[:, 2] * box.size[2] / 2) + origin
        pen.text(
            (top[0], top[1]), box.label, _INK if box.kind == "unsure" else "white", _font(letters * 0.8), "mm"
        )
    pen.text((size[0] / 2, size[1] - 1.3 * letters), caption, _INK, _font(letters), "mm")
    return image


def _face(axis: int, side: int) -> list[int]:
    """Indices into `Box.corners`, going round."""
    own, first, second = np.roll((4, 2, 1), -axis).tolist()
    return [side * own + step for step in (0, first, first + second, second)]


_FACES = [(axis, side, _face(axis, side)) for axis, side in product(range(3), range(2))]


def _paint(
    box: Box, seen: Array, pixels: NDArray[np.uint8], depths: NDArray[np.float32], line: float
) -> None:
    """Fill the faces that look at us wherever nothing is nearer, with a darker rim."""
    for axis, side, face in _FACES:
        normal = box.axes[:, axis] * (2 * side - 1)
        corner, first, second = seen[face[0]], seen[face[1]] - seen[face[0]], seen[face[3]] - seen[face[0]]
        area = first[0] * second[1] - first[1] * second[0]
        if normal @ _VIEW[2] > 0 or abs(area) < 1:
            continue
        left, top = np.maximum(seen[face, :2].min(axis=0), 0).astype(int)
        right, bottom = np.minimum(seen[face, :2].max(axis=0) + 1, depths.shape[::-1]).astype(int)
        y, x = np.ogrid[top:bottom, left:right]
        x, y = x - corner[0], y - corner[1]
        u, v = (x * second[1] - y * second[0]) / area, (y * first[0] - x * first[1]) / area
        inside = np.minimum(  # pixels from the nearest edge
            (0.5 - abs(u - 0.5)) * abs(area) / math.hypot(*second[:2]),
            (0.5 - abs(v - 0.5)) * abs(area) / math.hypot(*first[:2]),
        )
        depth, window = corner[2] + u * first[2] + v * second[2], np.s_[top:bottom, left:right]
        shown = (inside >= 0) & (depth < depths[window] + 0.01)
        color = np.multiply(ImageColor.getrgb(COLORS[box.kind]), 0.68 + 0.35 * max(normal @ _LIGHT, 0))
        depths[window][shown] = depth[shown]
        pixels[window][shown] = np.where(inside[shown, None] < 0.7 * line, 0.72 * color, color)


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
