"""report.html: one file that needs no network. It has a section for each thing that the run's folder holds."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from selfmodel_ros.body.body_json import body_from_json
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput
from selfmodel_ros.report import sections
from selfmodel_ros.report.findings import findings
from selfmodel_ros.report.scene import COLORS
from selfmodel_ros.runs.folder import MODEL, RUN, RunFolder
from selfmodel_ros.runs.gait_file import load_gaits
from selfmodel_ros.runs.model_file import belief_from_json
from selfmodel_ros.runs.words import percent, verdict_text

REPORT = "report.html"
_DIAGNOSIS, _DIAGNOSED = "diagnosis.json", "model_diagnosed.json"
_SETTINGS = ("started", "robot", "replay", "model", "damage", "method", "physics", "seed")


def write_report(path: Path | str) -> Path:
    """Write the report from the folder's other files, in place of any earlier one."""
    folder = RunFolder(path)
    if not folder.has(RUN):
        raise BadInput(f"{folder.path}: has no {RUN}; give a folder that a run has written")
    try:
        content = _content(folder)
    except (LookupError, TypeError) as error:
        raise BadInput(
            f"{folder.path}: a field is missing or wrong ({error}); give an unedited run"
        ) from None
    pages = Environment(loader=PackageLoader(__package__, "page"), autoescape=True, trim_blocks=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters["percent"] = percent
    folder.write(REPORT, pages.get_template("report.html").render(content))
    return folder.path / REPORT


def _content(folder: RunFolder) -> dict[str, Any]:
    settings, trials = folder.settings, dict(enumerate(folder.trials(), 1))
    content: dict[str, Any] = {
        "name": folder.path.resolve().name,
        "command": settings.get("command", ""),
        "settings": [(key, settings[key]) for key in _SETTINGS if settings.get(key) not in (None, "", [])],
        "versions": settings.get("versions", {}),
        "colors": COLORS,
        "figures": [
            (path.stem, b64encode(path.read_bytes()).decode()) for path in sorted(folder.path.glob("*.png"))
        ],
    }
    predicted: dict[int, Array] = {}
    if folder.has(MODEL):
        model = folder.read_json(MODEL)
        predicted = dict(zip(trials, np.array(model.get("predicted", [])), strict=False))
        content["model"] = _model(folder, model) | {
            "agreement": sections.agreement("Predicted tilt, °", trials, predicted)
        }
        body = diagnosed = body_from_json(model["body"])
        faulty: set[int] = set()
        if folder.has(_DIAGNOSIS):
            diagnosis = folder.read_json(_DIAGNOSIS)
            diagnosed = load_body(folder.path / _DIAGNOSED) if folder.has(_DIAGNOSED) else body
            faulty = {
                number
                for found in diagnosis["findings"]
                for number in (found["part"], found.get("other"))
                if number
            }
            probes = {row: trial for row, trial in trials.items() if trial.phase == "diagnose" and trial.ok}
            before, after = _predict(body, probes), _predict(diagnosed, probes)
            predicted |= after
            charts = [sections.agreement("Tilt that the old model predicts, °", probes, before)]
            if faulty:
                charts.append(sections.agreement("Tilt that the updated model predicts, °", probes, after))
            view = sections.diagnosed_view(diagnosed, body, faulty)
            content["diagnosis"] = diagnosis | {"view": view, "charts": [chart for chart in charts if chart]}
        walks = [
            ("gait.json", "Gait", body, set()),
            ("gait_recovered.json", "Gait after damage", diagnosed, faulty),
        ]
        content["walks"] = [_walk(folder.path / name, *rest) for name, *rest in walks if folder.has(name)]
    return content | {"trials": sections.trial_rows(trials, predicted), "trial_count": len(trials)}


def _model(folder: RunFolder, model: dict[str, Any]) -> dict[str, Any]:
    belief, history, settings = belief_from_json(model), model.get("history", []), folder.settings
    section = {"view": sections.body_view(belief, history), "parts": sections.part_rows(belief)}
    if not belief.actions and belief.sure:  # the body was given, not found
        return section
    truth = body_from_json(settings["simulated_body"]) if settings.get("simulated_body") else None
    checks = [(model.get("check") or {}).get("text"), truth and sections.truth_text(belief.best, truth)]
    return section | {
        "verdict": verdict_text(belief),
        "trusted": belief.sure and not belief.doubt,
        "findings": findings(belief, folder.parts) if settings.get("parts") else [],
        "checks": [text for text in checks if text],
        "convergence": sections.convergence(history, truth),
    }


def _predict(body: Body, trials: dict[int, Trial]) -> dict[int, Array]:
    if not trials:
        return {}
    from selfmodel_ros.physics.statics import Statics  # Numba is slow to load, and few reports need it

    tilts = Statics().tilts([body], np.array([trial.command for trial in trials.values()]))[0]
    return dict(zip(trials, tilts, strict=True))


def _walk(path: Path, title: str, body: Body, faulty: set[int]) -> dict[str, Any]:
    gaits = load_gaits(path, body)
    speeds = [
        f"{np.degrees(gait.speed):.0f}°/s"
        if gait.direction.startswith("turn")
        else f"{100 * gait.speed:.1f} cm/s"
        for gait in gaits
    ]
    return {
        "title": title,
        "view": sections.gait_view(body, gaits[0], faulty),
        "gaits": zip(gaits, speeds, strict=True),
    }
