"""What `selfmodel doctor` looks at. It writes nothing to a servo."""

import math
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from selfmodel_ros.body.tilt import lean, tilt_from_up
from selfmodel_ros.robots.commissioning.imu import SHAKING, sample
from selfmodel_ros.robots.commissioning.search import find_servos
from selfmodel_ros.robots.config import RobotConfig
from selfmodel_ros.robots.driver import ASTRAY
from selfmodel_ros.robots.dynamixel.bus import PRESENT
from selfmodel_ros.robots.dynamixel.health import Health, alarm_text
from selfmodel_ros.robots.dynamixel.line import TRIES, Line, Values
from selfmodel_ros.robots.dynamixel.servo import Servo
from selfmodel_ros.robots.dynamixel.settings import needed_changes, read_settings, wrong_model
from selfmodel_ros.robots.imu.chips import GRAVITY
from selfmodel_ros.robots.imu.sensor import ImuError, ImuSource, Sensor
from selfmodel_ros.robots.physical import HEADROOM, PERIOD

USB_SERIAL = Path("/sys/bus/usb-serial/devices")
GRAVITY_ERROR = 0.05
GYRO_DRIFT = math.radians(2)  # a second


class Check(NamedTuple):
    """The driver refuses to move a robot with a problem, or should not be asked to."""

    level: Literal["ok", "note", "PROBLEM"]
    subject: str
    text: str


def check_servos(config: RobotConfig) -> Iterator[Check]:
    """Raises BusError if the port does not open."""
    ids = [servo.id for servo in config.servos]
    with Line(config.port, config.baud, config.series, config.timeout) as line:
        yield Check("ok", "port", f"{config.port} at {config.baud} baud")
        yield from _latency(config.port)
        present: dict[int, Values] = {}
        garbled = []
        for servo in ids:
            before = line.corrupt
            present |= line.read([servo], PRESENT, TRIES)
            garbled += [servo] * (line.corrupt > before)
        settings = read_settings(line, list(present))
        for number, each in enumerate(config.servos, 1):
            if each.id in settings:
                yield from _servo(config, line, number, each, present[each.id] | settings[each.id])
        if settings:
            yield _speed(line, list(settings))
    if missing := [servo for servo in ids if servo not in settings]:
        yield from _missing(config, missing, garbled)


def check_imu(config: RobotConfig, imu: ImuSource) -> Iterator[Check]:
    try:
        forces, turns = sample(imu)
    except ImuError as error:
        yield Check("PROBLEM", "imu", str(error))
        return
    force, turn = config.imu.calibration.apply(forces.mean(axis=0), turns.mean(axis=0))
    strength, tilt = math.hypot(*force), tilt_from_up(force)
    if isinstance(imu, Sensor) and imu.warning:
        yield Check("note", "imu", imu.warning)
    if forces.std(axis=0).max() > SHAKING:
        yield Check("PROBLEM", "imu", "its readings scatter; put the robot down, or shorten the IMU's wires")
    elif abs(strength / GRAVITY - 1) > GRAVITY_ERROR:
        yield Check("PROBLEM", "imu", f"it makes gravity {strength:.1f} m/s²; run `selfmodel setup` again")
    elif lean(tilt) > config.safety.tilt:
        fix = "set the robot upright; if it is, the IMU has been moved, so run `selfmodel setup`"
        yield Check("PROBLEM", "imu", f"it leans {math.degrees(lean(tilt)):.0f}°; {fix}")
    elif (drift := math.hypot(*turn)) > GYRO_DRIFT:
        fix = "if the robot is still, run `selfmodel setup` again"
        yield Check("PROBLEM", "imu", f"it reads a turn of {math.degrees(drift):.1f}°/s; {fix}")
    else:
        roll, pitch = np.degrees(tilt)
        yield Check("ok", "imu", f"roll {roll:.1f}°, pitch {pitch:.1f}°, gravity {strength:.2f} m/s²")


def _latency(port: str) -> Iterator[Check]:
    """Opening the port has already asked for 1 ms, which not every driver grants."""
    timer = USB_SERIAL / Path(port).resolve().name / "latency_timer"
    if timer.exists() and (delay := int(timer.read_text())) > 1:
        yield Check("note", "port", f"the USB latency is {delay} ms; run `echo 1 | sudo tee {timer}`")


def _servo(config: RobotConfig, line: Line, number: int, servo: Servo, values: Values) -> Iterator[Check]:
    name, angle = f"joint_{number}", servo.command(values["position"])
    health = Health(servo.model, number, config.least_voltage)
    health.tell(values)
    bits = values["error"]
    if "hardware_error" in line.series.registers:
        bits = line.read([servo.id], ["hardware_error"], TRIES).get(servo.id, {}).get("hardware_error", 0)
    health.alarm = alarm_text(servo.model, bits)
    if wrong := wrong_model(servo, values):
        yield Check("PROBLEM", name, wrong)
    elif fault := health.complaint() or health.trouble():
        yield Check("PROBLEM", name, fault.message.removeprefix(f"{name} "))
    elif not servo.limits[0] - ASTRAY < angle < servo.limits[1] + ASTRAY:
        fix = "move it nearer flat; if it is flat, its horn has slipped, so run `selfmodel setup`"
        yield Check("PROBLEM", name, f"reads {math.degrees(angle):.0f}°; {fix}")
    else:
        state = f"{math.degrees(angle):.0f}°, {health.voltage:.1f} V, {health.temperature} °C"
        torque = "on" if values["torque"] else "off"
        yield Check("ok", name, f"{servo.model.name}, id {servo.id}: {state}, torque {torque}")
    if changes := needed_changes(line.series, values, servo.span):
        settings = ", ".join(f"{key.replace('_', ' ')} to {value}" for key, value in changes.items())
        yield Check("note", name, f"before it moves, the driver will set its {settings}")


def _speed(line: Line, ids: list[int]) -> Check:
    seconds = []
    for _ in range(9):
        start = time.monotonic()
        line.read(ids, PRESENT)
        seconds.append(time.monotonic() - start)
    usual = statistics.median(seconds)
    text = f"reading {len(ids)} servos takes {1000 * usual:.1f} ms"
    if HEADROOM * usual <= PERIOD:
        return Check("ok", "bus", text)
    fix = "use 1000000 baud, short return delays (`selfmodel setup` sets both) and a USB latency of 1 ms"
    return Check("note", "bus", f"{text}, which allows {1 / (HEADROOM * usual):.0f} Hz, not 50; {fix}")


def _missing(config: RobotConfig, missing: list[int], garbled: list[int]) -> Iterator[Check]:
    ids = [servo.id for servo in config.servos]
    places = find_servos(config.port, len(ids), [config.series], quick=True)
    strays = [place for place in places if place.id not in ids or place.baud != config.baud]
    if len(missing) == len(ids) and not (strays or garbled):
        yield Check("PROBLEM", "bus", "no servo answers; USB gives them no power, so check their own supply")
        return
    for servo in missing:
        text = "check its cable, and the cables that lead to it"
        if servo in garbled:
            text = "its replies are garbled, so two servos may share it; run `selfmodel setup`"
        yield Check("PROBLEM", f"joint_{ids.index(servo) + 1}", f"no answer from id {servo}; {text}")
    for place in strays:
        text = f"a servo answers with id {place.id} at {place.baud} baud; if it is new, run `selfmodel setup`"
        yield Check("PROBLEM", "bus", text)
