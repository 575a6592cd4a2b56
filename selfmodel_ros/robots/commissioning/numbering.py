"""From whatever hangs on the port to one servo for each part, with its own id, at full speed."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from selfmodel_ros.body.parts import MAX_PARTS
from selfmodel_ros.body.yaml_file import number
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.bus import BusError
from selfmodel_ros.robots.commissioning.dialogue import Dialogue
from selfmodel_ros.robots.commissioning.search import Place, find_servos
from selfmodel_ros.robots.dynamixel.line import TRIES, Line, Values
from selfmodel_ros.robots.dynamixel.settings import (
    EEPROM_SECONDS,
    change_settings,
    needed_changes,
    read_settings,
)
from selfmodel_ros.robots.dynamixel.tables import AX_SERIES, MODEL_NUMBERS, MODELS, X_SERIES, Model

BAUD = 1_000_000
RETURN_DELAY = 10  # 20 µs; the factory's 500 µs would take a fifth of each period
FACTORY_ID = 1


def number_servos(dialogue: Dialogue, port: str, count: int | None) -> dict[int, Model]:
    """The model of each id. Servos that already have their own ids keep them."""
    dialogue.say("Looking for servos; this can take a minute.")
    places = find_servos(port, None)
    if places:
        ids = ", ".join(str(place.id) for place in places)
        dialogue.say(f"{places[0].series.name} series at {places[0].baud} baud: id {ids}.")
    else:
        dialogue.say("No servo answers clearly. Either they have no power, or several share an id.")
    if count is None:
        count = dialogue.ask("How many servos has the robot", _count, str(len(places)) * (len(places) > 1))
    while len(places) != count or len({place.id for place in places}) != count:
        question = f"{len(places)} of {count} servos answer. New ones all have id 1. Give out ids one by one?"
        if len(places) < count and dialogue.agree(question, len(places) <= 1):
            return _number_one_by_one(dialogue, port, count)
        dialogue.wait(f"Check the power and the cables, so that exactly {count} servos are connected")
        places = find_servos(port, count)
    settings = {place: _settings(port, place) for place in places}
    if any(values["torque"] for values in settings.values()):
        dialogue.wait("Torque is on, and must go off. Support the robot")
    changes = {name for place in places for name in _changes(place, settings[place])}
    if any(place.baud != BAUD for place in places):
        changes.add("baud")
    names = ", ".join(sorted(changes)).replace("_", " ")
    if changes and not dialogue.agree(f"The servos' stored settings must change ({names}). Change them?"):
        raise BadInput("the driver needs these settings; nothing was changed")
    return {place.id: _adopt(port, place, place.id) for place in places}


def _count(text: str) -> int:
    return round(number(text, "the count", 1, MAX_PARTS))


def _number_one_by_one(dialogue: Dialogue, port: str, count: int) -> dict[int, Model]:
    dialogue.say(f"Each servo gets its id, {BAUD} baud and plain position control.")
    models: dict[int, Model] = {}

    def take(part: int) -> Model:
        return _adopt(port, _lone_servo(port), part)

    for part in range(1, count + 1):
        instruction = f"With the power off, connect only the servo of part {part}. Switch on"
        models[part] = dialogue.measure(instruction, partial(take, part))
        dialogue.say(f"  This {models[part].name} has id {part}.")
    series = models[1].series
    if any(model.series is not series for model in models.values()):
        raise BadInput("X and AX servos cannot share a bus; use one series")

    def call_all() -> None:
        with Line(port, BAUD, series) as line:
            if missing := sorted(models.keys() - line.read(list(models), ["position"], TRIES).keys()):
                raise BusError(f"no answer from id {missing}; check the cables, or run setup again")

    dialogue.measure("With the power off, connect all the servos. Switch on", call_all)
    return models


def _lone_servo(port: str) -> Place:
    for series in (X_SERIES, AX_SERIES):  # a new servo is found at once
        with Line(port, series.factory_baud, series) as line:
            if line.read([FACTORY_ID], ["position"], TRIES):
                return Place(series, line.baud, FACTORY_ID)
            if line.corrupt:
                raise BusError("several servos answer at once; connect only one")
    places = find_servos(port, 1)
    if len(places) != 1:
        raise BusError(f"{len(places)} servos answer; connect one, and check its power")
    return places[0]


def _settings(port: str, place: Place) -> Values:
    with Line(port, place.baud, place.series) as line:
        # Two servos with one id agree on much, but not on their positions.
        found = line.read([place.id], ["position"], TRIES) and read_settings(line, [place.id])
    if not found:
        raise BusError(
            f"servo {place.id} does not answer clearly; check its cable, and that its id is its own"
        )
    if (model := found[place.id]["model"]) not in MODEL_NUMBERS:
        raise BadInput(f"servo {place.id} has the model number {model}; supported are {', '.join(MODELS)}")
    return found[place.id]


def _changes(place: Place, settings: Values) -> Values:
    slow = settings["return_delay"] > RETURN_DELAY
    return needed_changes(place.series, settings) | ({"return_delay": RETURN_DELAY} if slow else {})


def _adopt(port: str, place: Place, new_id: int) -> Model:
    settings = _settings(port, place)
    with Line(port, place.baud, place.series) as line:
        change_settings(line, place.id, _changes(place, settings))
        if settings["torque"]:
            line.write(place.id, "torque", 0)
        if new_id != place.id:
            _readdress(partial(line.write, place.id, "id", new_id))
        if place.baud != BAUD:
            _readdress(partial(line.write, new_id, "baud", place.series.bauds[BAUD]))
    return MODEL_NUMBERS[_settings(port, Place(place.series, BAUD, new_id))["model"]]


def _readdress(write: Callable[[], None]) -> None:
    with suppress(BusError):  # the servo may acknowledge from its new address; the next read tells
        write()
    time.sleep(EEPROM_SECONDS)
