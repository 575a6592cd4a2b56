"""From probabilities to findings, words and an updated model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from selfmodel_ros.body.damage import LEAST_LEFT, Damage, damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import UNEXPLAINED, kind_of
from selfmodel_ros.modeling.diagnosis.posterior import Posterior
from selfmodel_ros.modeling.diagnosis.wiring import Wiring

SURE = 0.8  # the probability that the findings name all the faulty parts and no others
PROOF = 4.0  # a fault is reported once it is this many times likelier than its absence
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
    other: int | None  # swapped: the number of the joint that really moves this part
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


def _listed(clauses: Iterable[str]) -> str:
    *first, last = list(clauses) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _in_words(body: Body, faults: Iterable[Damage], is_rewired: bool = False) -> str:
    clauses = [_describe(body, fault) for fault in faults]
    return _listed(["the wiring is as said"] * is_rewired + clauses) or "nothing is wrong"


def _percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _faults(posterior: Posterior, row: int) -> list[Damage]:
    """Refining a cut must not carry it across the line between shortened and lost."""
    faults, line = [], 1 - LEAST_LEFT
    for fault, index in zip(posterior.faults(row), filter(None, posterior.named[row]), strict=True):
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


def _wiring_findings(body: Body, wiring: Wiring, probability: float) -> list[Finding]:
    findings = []
    for part, servo in enumerate(wiring.servos, 1):
        if servo + 1 != part and wiring.servos[servo] + 1 == part:
            findings += _findings(body, Damage(part, "swapped", other=servo + 1), probability) * (
                part <= servo
            )
        elif servo + 1 != part:
            text = f"{_label(body, part)} is moved by joint_{servo + 1}"
            findings.append(
                Finding(part, body.boxes[part].name, "swapped", probability, None, servo + 1, text)
            )
    flipped = [part for part, sign in enumerate(wiring.signs, 1) if sign < 0]
    for part in flipped:
        (found,) = _findings(body, Damage(part, "reversed"), probability)
        together = f"the joints of parts {_listed(map(str, flipped))} are reversed"
        findings.append(replace(found, text=together) if len(flipped) > 1 else found)
    return findings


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


def _ranked(posterior: Posterior, complete: Array) -> tuple[list[tuple[int, float]], float]:
    """The chosen account and its rivals, as rows with probabilities, and the probability of its parts.

    The faulty parts are settled first, or two kinds on one part would split its vote.
    """
    catalogue, pool = posterior.catalogue, posterior.named
    accounts = catalogue.groups(catalogue.names[pool])[1]
    totals = np.bincount(accounts, complete)
    places = catalogue.groups(np.array([fault.part for fault in catalogue.faults])[pool])[1]
    at_place = places == np.bincount(places, complete / PROOF ** (pool > 0).sum(axis=1)).argmax()
    leader = np.where(at_place, totals[accounts], -1).argmax()
    ranked = [
        (int(np.where(accounts == account, complete, -1).argmax()), float(totals[account]))
        for account in dict.fromkeys([accounts[leader], *np.argsort(-totals)[:4]])
    ]
    return ranked, float(complete[at_place].sum())


def _unexplained(posterior: Posterior, excused: Iterable[int]) -> Finding:
    """It is laid at the part whose faults come nearest to explaining the tilts."""
    body, incomplete = posterior.body, posterior.joint[..., 1].sum(axis=1)
    parts = np.array([fault.part for fault in posterior.catalogue.faults])[posterior.named]
    blame = np.bincount(parts.ravel(), incomplete.repeat(parts.shape[1]), len(body) + 1)
    blame[[0, *excused]] = -1
    part = max(int(blame.argmax()), 1)
    text = f"no known fault explains the tilts; look at {_label(body, part)} first, and at the IMU"
    return Finding(part, body.boxes[part].name, UNEXPLAINED, posterior.unexplained, None, None, text)


def judge(belief: Belief, posterior: Posterior, actions: int, share: float = 1.0) -> Diagnosis:
    """`share` is the probability of the posterior's wiring."""
    body, names = belief.best, posterior.catalogue.names
    complete, incomplete = share * posterior.joint.sum(axis=1).T
    unexplained = float(incomplete.sum())
    ranked, settled = _ranked(posterior, complete)
    fits = unexplained <= max(settled, share / 2)
    row, probability = ranked.pop(0) if fits else (int(incomplete.argmax()), unexplained)
    rewiring = _wiring_findings(body, posterior.wiring, probability) if fits else []

    others = [(_in_words(body, _faults(posterior, at), bool(rewiring)), chance) for at, chance in ranked]
    others += [("something unexplained is wrong", unexplained)] * fits
    others = sorted((other for other in others if other[1] >= WORTH_TELLING), key=lambda other: -other[1])
    rival = f"{others[0][0]} ({_percent(others[0][1])})" if others and others[0][1] >= 0.1 else ""

    faults, findings = [], list(rewiring)
    for fault, index in zip(_faults(posterior, row), filter(None, posterior.named[row]), strict=True):
        if fits or posterior.servos[index] > SERVO_PROOF:
            having = (names[posterior.named] == names[index]).any(axis=1)
            faults.append(fault)
            findings += _findings(body, fault, float((complete if fits else posterior.weights)[having].sum()))
    if not fits:
        findings.append(_unexplained(posterior, (fault.part for fault in faults)))
        text = f"{_in_words(body, faults)}, but " * bool(faults)
        text += f"{findings[-1].text}, or identify the body anew"
    elif not findings and rival and others[0][1] > probability:
        text = f"no fault is proven, but perhaps {rival}"
    else:
        text = _listed(dict.fromkeys(finding.text for finding in findings)) or "nothing is wrong"
        text += f" ({_percent(probability)})" + f"; or else {rival}" * bool(rival)
    return Diagnosis(
        findings=tuple(sorted(findings, key=lambda finding: (-round(finding.probability, 2), finding.part))),
        probability=probability,
        sound=0.0 if posterior.wiring.faults() else float(complete[~posterior.named.any(axis=1)].sum()),
        sure=settled >= SURE and all(finding.kind != UNEXPLAINED for finding in findings),
        alternatives=tuple(others),
        actions=actions,
        fit_error=float(posterior.fit.misses[row, posterior.joint[row].sum(axis=1).argmax()]),
        belief=_updated(_updated(belief, faults), posterior.wiring.faults() if fits else ()),
        text=f"{text[0].upper()}{text[1:]}.",
    )
