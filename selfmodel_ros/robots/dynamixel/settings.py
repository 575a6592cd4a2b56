"""The settings in a servo's EEPROM that position control depends on."""

import time

from selfmodel_ros.robots.dynamixel.line import TRIES, Line, Values
from selfmodel_ros.robots.dynamixel.servo import Servo
from selfmodel_ros.robots.dynamixel.tables import MODEL_NUMBERS, Series

# Position control, counter-clockwise from the factory's zero, with a speed profile and no torque by itself.
PLAIN = {"status_level": 2, "operating_mode": 3, "drive_mode": 0, "homing_offset": 0}
EEPROM_SECONDS = 0.03  # for a write to take effect


def read_settings(line: Line, ids: list[int]) -> dict[int, Values]:
    names = ["model", "firmware", "return_delay", "lowest", "highest", "most_effort", "torque", *PLAIN]
    return line.read(ids, [name for name in names if name in line.series.registers], TRIES)


def wrong_model(servo: Servo, settings: Values) -> str:
    """A message, or nothing if it is the configuration's."""
    if (number := settings["model"]) == servo.model.number:
        return ""
    found = MODEL_NUMBERS[number].name if number in MODEL_NUMBERS else f"model {number}"
    return f"servo {servo.id} is {found}, not the configuration's {servo.model.name}; run `selfmodel setup`"


def needed_changes(series: Series, settings: Values, span: tuple[int, int] | None = None) -> Values:
    """What must be written. The servo's own position limits stay, unless they cut into `span`."""
    wanted = {name: value for name, value in PLAIN.items() if name in series.registers}
    if settings["highest"] <= settings["lowest"]:  # an AX servo's wheel mode
        wanted |= {"highest": series.last_tick, "lowest": 0}
    elif span:
        wanted |= {"highest": max(settings["highest"], span[1]), "lowest": min(settings["lowest"], span[0])}
    return {name: value for name, value in wanted.items() if settings[name] != value}


def change_settings(line: Line, servo: int, changes: Values) -> None:
    """Torque goes off first, since it locks the EEPROM. Every write is checked."""
    if "status_level" in changes:  # or the servo would acknowledge nothing
        line.write_all("status_level", {servo: changes["status_level"]})
        time.sleep(EEPROM_SECONDS)
    if stored := {name: value for name, value in changes.items() if name != "status_level"}:
        line.write(servo, "torque", 0)
    for name, value in stored.items():
        line.write(servo, name, value)
        time.sleep(EEPROM_SECONDS)
