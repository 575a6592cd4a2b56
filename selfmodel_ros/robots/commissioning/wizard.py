"""The steps of `selfmodel setup`, in their order."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.commissioning import search
from selfmodel_ros.robots.commissioning.dialogue import Dialogue
from selfmodel_ros.robots.commissioning.imu import measure_imu
from selfmodel_ros.robots.commissioning.joints import ask_order, ask_parts, measure_joints
from selfmodel_ros.robots.commissioning.numbering import BAUD, number_servos
from selfmodel_ros.robots.config import ImuConfig, RobotConfig
from selfmodel_ros.robots.dynamixel.line import TRIES, Line
from selfmodel_ros.robots.imu.sensor import ImuError, ImuSource, find_sensor

EMPTY_BATTERY = 0.8  # of the voltage at setup: a full lithium cell's 4.2 V has then fallen to 3.4 V


def choose_port(dialogue: Dialogue) -> str:
    """It asks first: opening a port restarts some devices, and our packets might mean something to one."""
    for port, description in search.serial_ports().items():
        if dialogue.agree(f"Are the servos on {port} ({description})?"):
            return port
    raise BadInput("no USB adapter for the servos was found; plug it in, or give --port")


def choose_imu(dialogue: Dialogue, bus: str | None) -> ImuConfig:
    """It asks first, since a computer's own I2C buses are not to be probed."""
    problem = "no I2C bus with an IMU was found; turn I2C on, or give --i2c or --imu-topic"
    for each in [bus] if bus else search.i2c_buses():
        if bus or dialogue.agree(f"Is the IMU on {each}?", each == "/dev/i2c-1"):
            try:
                with closing(find_sensor(each)) as sensor:
                    sensor.read()
            except ImuError as error:
                problem = str(error)
                continue
            dialogue.say(f"{sensor.model} at 0x{sensor.address:02X}. {sensor.warning}".strip())
            return ImuConfig(sensor.chip.name, each, sensor.address)
    raise ImuError(problem)


def commission(
    dialogue: Dialogue,
    port: str,
    imu: ImuConfig,
    source: ImuSource,
    given: PartSet | None,
    keep_parts: Callable[[PartSet], str],
) -> RobotConfig:
    """`keep_parts` returns the name of the parts file. It is called early, so that no typing is lost."""
    models = number_servos(dialogue, port, len(given) if given else None)
    ids = list(models)
    with Line(port, BAUD, models[ids[0]].series) as line:
        if given:
            ids = ask_order(dialogue, ids)
        parts = given or ask_parts(dialogue, line, ids)
        parts_file = keep_parts(parts)
        servos = measure_joints(dialogue, line, {servo: models[servo] for servo in ids}, parts)
        volts = [values["voltage"] / 10 for values in line.read(ids, ["voltage"], TRIES).values()]
    return RobotConfig(
        setup=datetime.now().astimezone().isoformat(timespec="seconds"),
        parts_file=parts_file,
        listed_parts=parts,
        port=port,
        baud=BAUD,
        servos=tuple(servos),
        imu=replace(imu, calibration=measure_imu(dialogue, source)),
        least_voltage=round(EMPTY_BATTERY * min(volts, default=0), 1),
    )
