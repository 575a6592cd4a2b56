"""report.html: one file that needs no network, with a section for each thing that the run's folder holds."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from selfmodel_ros.body.body_json import body_from_json, body_hash
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.report import sections
from selfmodel_ros.report.findings import findings
from selfmodel_ros.report.scene import COLORS
from selfmodel_ros.runs.folder import MODEL, RUN, RunFolder
from selfmodel_ros.runs.gait_file import GAIT, gaits_from_json
from selfmodel_ros.runs.model_file import belief_from_json, is_trusted
from selfmodel_ros.runs.story import STORY
from selfmodel_ros.runs.words import percent, verdict_text

REPORT = "report.html"
# The modules that write these load Numba, which few reports need.
_DIAGNOSIS, _DIAGNOSED, _PLAY = "diagnosis.json", "model_diagnosed.json", "play.json"
_GAITS = {GAIT: "Gait", "gait_recovered.json": "Gait after damage"}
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
    settings["started"] = settings["started"][:16].replace("T", " ")
    content: dict[str, Any] = {
        "name": folder.path.resolve().name,
        "command": settings["command"],
        "settings": [(key, settings[key]) for key in _SETTINGS if settings.get(key) not in (None, "", [])],
        "physical": settings["calibration"] is not None,
        "versions": settings["versions"],
        "colors": COLORS,
        "figures": [
            (path.stem, b64encode(path.read_bytes()).decode()) for path in sorted(folder.path.glob("*.png"))
        ],
        "story": folder.read_json(STORY) if folder.has(STORY) else None,
    }
    predicted: dict[int, Array] = {}
    if folder.has(MODEL):
        model = folder.read_json(MODEL)
        belief = belief_from_json(model)
        predicted = dict(zip(trials, np.array(model.get("predicted", [])), strict=False))
        content["model"] = _model(folder, model, belief) | {"fit": sections.fit(trials, predicted)}
        marked: dict[Body, set[int]] = {belief.best: set()}  # the run's bodies, with their faulty parts
        if folder.has(_DIAGNOSIS):
            diagnosis, diagnosed = folder.read_json(_DIAGNOSIS), load_body(folder.path / _DIAGNOSED)
            faulty = marked[diagnosed] = {found["part"] for found in diagnosis["findings"]}
            probes = {row: trial for row, trial in trials.items() if trial.phase == "diagnose" and trial.ok}
            before, after = _predict(belief.best, probes), _predict(diagnosed, probes)
            predicted |= after
            charts = sections.agreement("Tilt that the model predicts, °", probes, before)
            if diagnosed != belief.best:
                charts += sections.agreement("Tilt that the updated model predicts, °", probes, after)
            view = sections.diagnosed_view(diagnosed, belief.best, faulty)
            content["diagnosis"] = diagnosis | {"view": view, "charts": charts}
        content["walks"] = _walks(folder, marked)
    if folder.has(_PLAY):
        from selfmodel_ros.runs.play import summary_text

        content["play"] = summary_text(folder.read_json(_PLAY))
    return content | {"trials": sections.trial_rows(trials, predicted), "trial_count": len(trials)}


def _model(folder: RunFolder, model: dict[str, Any], belief: Belief) -> dict[str, Any]:
    history, settings = model.get("history", []), folder.settings
    section = {
        "view": sections.body_view(belief, history),
        "parts": sections.part_rows(belief),
        "estimated": bool(belief.actions) or len(belief.ensemble) > 1,
    }
    if not history:  # the body was given, not found
        return section
    truth = body_from_json(settings["simulated_body"]) if settings.get("simulated_body") else None
    checks = [model["check"]["text"], truth and sections.truth_text(belief.best, truth)]
    return section | {
        "verdict": verdict_text(belief),
        "trusted": is_trusted(belief),
        "findings": findings(belief, folder.parts) + [text for text in checks if text],
        "convergence": sections.convergence(history, truth),
    }


def _predict(body: Body, trials: dict[int, Trial]) -> dict[int, Array]:
    if not trials:
        return {}
    from selfmodel_ros.physics.statics import Statics

    commands = np.array([trial.command for trial in trials.values()])
    readings = np.array([trial.measured or trial.command for trial in trials.values()])
    limp = np.isfinite(readings) & [joint.state == "limp" for joint in body.joints]
    return dict(zip(trials, Statics().tilts([body], np.where(limp, readings, commands))[0], strict=True))


def _walks(folder: RunFolder, marked: dict[Body, set[int]]) -> list[dict[str, Any]]:
    """Each gait on the body that it was made for. One for a model that was since replaced is left out."""
    bodies, walks = {body_hash(body): body for body in marked}, []
    for name in filter(folder.has, _GAITS):
        gaits = gaits_from_json(folder.read_json(name), str(folder.path / name))
        if body := bodies.get(gaits[0].body_hash):
            view = sections.gait_view(body, gaits[0], marked[body])
            walks.append({"title": _GAITS[name], "view": view, "gaits": gaits})
    return walks
