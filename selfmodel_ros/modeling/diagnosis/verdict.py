"""From probabilities to findings, words and an updated model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from selfmodel_ros.body.damage import LEAST_LEFT, Damage, damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import UNEXPLAINED, kind_of
from selfmodel_ros.modeling.diagnosis.posterior import Posterior

SURE = 0.8  # the probability that the findings name all the faulty parts and no others
WORTH_TELLING = 0.02  # the least probability of an alternative
SERVO_PROOF = 5.0  # nats; what the servos say this clearly stands even when the tilts make no sense


@dataclass(frozen=True)
class Finding:
    """Part numbers are those of the model that was checked. A swap gives a finding for each of its parts."""

    part: int
    name: str
    kind: str
    probability: float  # that this part has this kind of fault
    amount: float | None  # shortened: the share cut off; stuck, offset: rad, with the sign of the commands
    other: int | None  # swapped: the other part
    text: str


@dataclass(frozen=True)
class Diagnosis:
    findings: tuple[Finding, ...]  # the likeliest account as a whole; empty for a sound robot
    probability: float  # that this account is right in every part and kind
    sound: float  # the probability that nothing is wrong
    sure: bool  # the faulty parts are settled, even if a kind is not
    alternatives: tuple[tuple[str, float], ...]  # other accounts, with their probabilities
    actions: int
    fit_error: float  # mean absolute difference between a reading and its prediction from those before; rad
    belief: Belief  # with the faults applied
    text: str

    @property
    def body(self) -> Body:
        return self.belief.best


def _label(body: Body, number: int) -> str:
    name = body.boxes[number].name
    return f"part {number} ({name})" if name else f"part {number}"


def _describe(body: Body, fault: Damage) -> str:
    part, degrees = _label(body, fault.part), math.degrees(fault.amount)
    return {
        "shortened": f"{part} is {fault.amount:.0%} shorter",
        "lost": f"{part} is lost",
        "stuck": f"the joint of {part} is stuck at {round(degrees)}°",
        "limp": f"the joint of {part} is limp",
        "reversed": f"the joint of {part} is reversed",
        "offset": f"the joint of {part} is {degrees:+.0f}° off its zero",
        "swapped": f"the servo ids of {part} and {_label(body, fault.other)} are swapped",
        UNEXPLAINED: f"the servo of {part} misbehaves in an unexplained way",
    }[kind_of(fault)]


def _in_words(body: Body, faults: Iterable[Damage]) -> str:
    return " and ".join(_describe(body, fault) for fault in faults) or "nothing is wrong"


def _percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _faults(posterior: Posterior, row: int) -> list[Damage]:
    """Refining a cut must not carry it across the line between shortened and lost."""
    faults, line = [], 1 - LEAST_LEFT
    for fault, index in zip(posterior.faults(row), filter(None, posterior.pool[row]), strict=True):
        listed = posterior.catalogue.faults[index]
        if kind_of(fault) != kind_of(listed):
            fault = replace(fault, amount=line + math.copysign(0.01, listed.amount - line))
        faults.append(fault)
    return faults


def _findings(body: Body, fault: Damage, probability: float) -> list[Finding]:
    kind, text = kind_of(fault), _describe(body, fault)
    amount = fault.amount if kind in ("shortened", "stuck", "offset") else None
    found = Finding(
        fault.part, body.boxes[fault.part].name, kind, probability, amount, fault.other or None, text
    )
    if not fault.other:
        return [found]
    return [found, replace(found, part=fault.other, name=body.boxes[fault.other].name, other=fault.part)]


def _updated(belief: Belief, faults: Sequence[Damage]) -> Belief:
    known = [fault for fault in faults if fault.kind != UNEXPLAINED]
    parts = list(belief.parts)
    for fault in known:
        if fault.other:
            parts[fault.part - 1], parts[fault.other - 1] = parts[fault.other - 1], parts[fault.part - 1]
    return replace(
        belief,
        best=damaged(belief.best, *known),
        ensemble=tuple(damaged(body, *known) for body in belief.ensemble),
        guard=tuple(damaged(body, *known) for body in belief.guard),
        parts=tuple(parts),
    )


def judge(belief: Belief, posterior: Posterior, actions: int) -> Diagnosis:
    body, catalogue, pool = belief.best, posterior.catalogue, posterior.pool
    complete, incomplete = posterior.joint.sum(axis=1).T
    names = catalogue.names[pool]
    accounts = catalogue.groups(names)[1]
    totals, unexplained = np.bincount(accounts, complete), float(incomplete.sum())
    # The faulty parts are settled first, or two kinds on one part would split its vote.
    parts = np.array([fault.part for fault in catalogue.faults])[pool]
    places = catalogue.groups(parts)[1]
    at_place = places == np.bincount(places, complete).argmax()
    leader = np.where(at_place, totals[accounts], -1).argmax()
    ranked = [
        (int(np.where(accounts == account, complete, -1).argmax()), float(totals[account]))
        for account in dict.fromkeys([accounts[leader], *np.argsort(-totals)[:4]])
    ]
    fits = unexplained <= float(complete[at_place].sum())
    row, probability = ranked.pop(0) if fits else (int(incomplete.argmax()), unexplained)
    others = [(_in_words(body, _faults(posterior, at)), share) for at, share in ranked]
    others += [("something unexplained is wrong", unexplained)] * fits
    others = sorted((other for other in others if other[1] >= WORTH_TELLING), key=lambda other: -other[1])

    faults, findings = [], []
    for fault, index in zip(_faults(posterior, row), filter(None, pool[row]), strict=True):
        if fits or posterior.servos[index] > SERVO_PROOF:
            having = (names == catalogue.names[index]).any(axis=1)
            faults.append(fault)
            findings += _findings(body, fault, float((complete if fits else posterior.weights)[having].sum()))
    if fits:
        sure = complete[at_place].sum() >= SURE and all(fault.kind != UNEXPLAINED for fault in faults)
        text = f"{_in_words(body, faults)} ({_percent(probability)})"
        if others and others[0][1] >= 0.1:
            text += f"; or else {others[0][0]} ({_percent(others[0][1])})"
    else:
        blame = np.bincount(parts.ravel(), incomplete.repeat(parts.shape[1]), len(body) + 1)
        blame[[0, *(fault.part for fault in faults)]] = -1
        part = max(int(blame.argmax()), 1)
        words = f"no known fault explains the tilts; look at {_label(body, part)} first, and at the IMU"
        findings.append(Finding(part, body.boxes[part].name, UNEXPLAINED, unexplained, None, None, words))
        sure, text = (
            False,
            f"{_in_words(body, faults)}, but " * bool(faults) + f"{words}, or identify the body anew",
        )
    return Diagnosis(
        findings=tuple(sorted(findings, key=lambda finding: (-round(finding.probability, 2), finding.part))),
        probability=probability,
        sound=float(complete[0]),
        sure=bool(sure),
        alternatives=tuple(others),
        actions=actions,
        fit_error=float(posterior.fit.misses[row, posterior.joint[row].sum(axis=1).argmax()]),
        belief=_updated(belief, faults),
        text=f"{text[0].upper()}{text[1:]}.",
    )
