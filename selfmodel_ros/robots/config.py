"""A physical robot's configuration file. Its angles are in degrees."""

import math
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import yaml

from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import built_in_names, load_parts
from selfmodel_ros.body.yaml_file import choice, mapping, number, numbers, read_yaml
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.dynamixel.servo import USUAL_SPEED, Servo
from selfmodel_ros.robots.dynamixel.tables import MODELS, TIMEOUT, Series
from selfmodel_ros.robots.imu.chips import CHIPS
from selfmodel_ros.robots.imu.fusion import ImuCalibration
from selfmodel_ros.robots.watch import Safety

USUAL_SAFETY = Safety(load=0.6)
MOST_SPEED = 10  # of an emulator, as a multiple of real time
KEYS = ("format", "setup", "parts", "port", "baud", "timeout", "joints", "imu", "safety", "emulated_speed")
JOINT_KEYS = ("id", "model", "direction", "zero", "limits", "speed")
IMU_KEYS = ("chip", "bus", "address", "topic", "axes", "offset", "scale", "gyro_bias")


@dataclass(frozen=True)
class ImuConfig:
    """Either a chip with its bus and address, or a topic."""

    chip: str = ""
    bus: str = ""
    address: int = 0
    topic: str = ""
    calibration: ImuCalibration = field(default_factory=ImuCalibration)


@dataclass(frozen=True)
class RobotConfig:
    setup: str  # names the hand calibration; `setup --apply` keeps it
    parts_file: str  # as written: a built-in name, or a path from the configuration's folder
    listed_parts: PartSet
    port: str
    baud: int
    servos: tuple[Servo, ...]
    imu: ImuConfig
    safety: Safety = USUAL_SAFETY
    least_voltage: float = 0.0
    timeout: float = TIMEOUT
    emulated_speed: float = 1.0  # how much faster than real time the emulator runs

    @property
    def series(self) -> Series:
        return self.servos[0].model.series

    @property
    def parts(self) -> PartSet:
        """With the range, speed and torque that the driver allows each joint."""
        parts = (
            replace(part, limits=servo.limits, speed=servo.speed, torque=servo.model.stall * self.safety.load)
            for part, servo in zip(self.listed_parts.parts, self.servos, strict=True)
        )
        return PartSet(self.listed_parts.trunk, tuple(parts))

    @property
    def calibration(self) -> dict[str, Any]:
        """What gives a command its meaning, for `run.json`; see `calibration.py`."""
        return {
            "setup": self.setup,
            "ids": [servo.id for servo in self.servos],
            "directions": [servo.direction for servo in self.servos],
            "zeros": [servo.zero for servo in self.servos],
            "imu": {name: np.asarray(value).tolist() for name, value in asdict(self.imu.calibration).items()},
        }


def default_config_path() -> Path:
    return platformdirs.user_config_path("selfmodel") / "robot.yaml"


def load_config(path: str | Path | None = None) -> RobotConfig:
    path = Path(path or default_config_path()).expanduser()
    if not path.exists():
        raise BadInput(f"{path}: no such configuration; run `selfmodel setup`, or name the file")
    content = read_yaml(path, KEYS, required=("parts", "port", "baud", "joints", "imu"))
    if number(content.get("format", 1), f"{path}, format") != 1:
        raise BadInput(f"{path}: format {content['format']!r} is not known; upgrade selfmodel_ros")
    name = _text(content["parts"], f"{path}, parts")
    parts = load_parts(name if name in built_in_names() else path.parent / Path(name).expanduser())
    servos = _servos(content["joints"], len(parts), str(path))
    where = f"{path}, safety"
    safety = mapping(content.get("safety") or {}, where, ("tilt", "load", "least_voltage"))
    return RobotConfig(
        setup=str(content.get("setup") or ""),
        parts_file=name,
        listed_parts=parts,
        port=_text(content["port"], f"{path}, port"),
        baud=int(
            choice(content["baud"], f"{path}, baud", [str(baud) for baud in servos[0].model.series.bauds])
        ),
        servos=servos,
        imu=_imu(content["imu"], f"{path}, imu"),
        safety=replace(
            USUAL_SAFETY,
            tilt=math.radians(number(safety.get("tilt", 45), f"{where}, tilt", 5, 80, "degrees")),
            load=number(safety.get("load", USUAL_SAFETY.load), f"{where}, load", 0.1, 0.9),
        ),
        least_voltage=number(safety.get("least_voltage", 0), f"{where}, least_voltage", 0, 15, "volts"),
        timeout=number(content.get("timeout", TIMEOUT), f"{path}, timeout", 0.005, 1, "seconds"),
        emulated_speed=number(content.get("emulated_speed", 1), f"{path}, emulated_speed", 1, MOST_SPEED),
    )


def config_to_yaml(config: RobotConfig) -> str:
    imu, calibration = config.imu, config.imu.calibration
    source = {"topic": imu.topic} if imu.topic else {"chip": imu.chip, "bus": imu.bus, "address": imu.address}
    content = {
        "format": 1,
        "setup": config.setup,
        "parts": config.parts_file,
        "port": config.port,
        "baud": config.baud,
        **({"timeout": config.timeout} if config.timeout != TIMEOUT else {}),
        **({"emulated_speed": config.emulated_speed} if config.emulated_speed != 1 else {}),
        "joints": [
            {
                "id": servo.id,
                "model": servo.model.name,
                "direction": servo.direction,
                "zero": _degrees(servo.zero),
                "limits": _degrees(servo.limits),
                "speed": _degrees(servo.speed),
            }
            for servo in config.servos
        ],
        "imu": source
        | {name: np.round(getattr(calibration, name), 5).tolist() for name in ("axes", "offset", "scale")}
        | {"gyro_bias": _degrees(calibration.gyro_bias)},
        "safety": {
            "tilt": _degrees(config.safety.tilt),
            "load": config.safety.load,
            "least_voltage": config.least_voltage,
        },
    }
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return f"# Angles are in degrees. A servo's shaft stands at zero + direction * command.\n{text}"


def _degrees(radians: Any) -> Any:
    return (np.degrees(radians).round(3) + 0.0).tolist()


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise BadInput(f"{where}: expected a name or a path; write one")
    return value.strip()


def _whole(value: Any, where: str, low: int, high: int) -> int:
    if not (result := number(value, where, low, high)).is_integer():
        raise BadInput(f"{where}: {result:g} is not a whole number; write one from {low} to {high}")
    return int(result)


def _servos(entries: Any, count: int, path: str) -> tuple[Servo, ...]:
    if not isinstance(entries, list) or len(entries) != count:
        raise BadInput(f"{path}, joints: the parts file has {count} parts; list one joint for each")
    servos = tuple(_servo(entry, f"{path}, joint {index}") for index, entry in enumerate(entries, 1))
    for index, servo in enumerate(servos):
        if servo.id in [other.id for other in servos[:index]]:
            raise BadInput(
                f"{path}, joint {index + 1}: id {servo.id} is given twice; give each servo its own"
            )
        if servo.model.series is not servos[0].model.series:
            raise BadInput(f"{path}, joint {index + 1}: X and AX servos cannot share a bus; use one series")
    return servos


def _servo(entry: Any, where: str) -> Servo:
    entry = mapping(entry, where, JOINT_KEYS, required=("id", "model", "zero", "limits"))
    model = MODELS[choice(entry["model"], f"{where}, model", [name.lower() for name in MODELS]).upper()]
    series, fastest = model.series, math.degrees(model.free_speed)
    low, high = numbers(entry["limits"], f"{where}, limits", 2, -170, 170, "degrees")
    if not low <= 0 <= high or max(-low, high) <= 3.15:
        raise BadInput(f"{where}, limits: give [lowest, highest] in degrees, with 0 between them")
    speed = entry.get("speed", USUAL_SPEED * fastest)
    servo = Servo(
        id=_whole(entry["id"], f"{where}, id", 0, 252),
        model=model,
        direction=int(choice(entry.get("direction", 1), f"{where}, direction", ("1", "-1"))),
        zero=math.radians(number(entry["zero"], f"{where}, zero", 0, 360, "degrees")),
        limits=(math.radians(low), math.radians(high)),
        speed=math.radians(number(speed, f"{where}, speed", 15, round(fastest), "degrees a second")),
    )
    if servo.span[0] < 0 or servo.span[1] > series.last_tick:
        end = math.degrees(series.last_tick * series.tick)
        raise BadInput(f"{where}: zero and limits leave the servo's 0° to {end:.0f}°; narrow the limits")
    return servo


def _imu(entry: Any, where: str) -> ImuConfig:
    entry = mapping(entry, where, IMU_KEYS)
    rows = entry.get("axes", np.eye(3).tolist())
    if not isinstance(rows, list) or len(rows) != 3:
        raise BadInput(f"{where}, axes: expected three rows; give the trunk's x, y and z in the chip's frame")
    axes: Any = tuple(numbers(row, f"{where}, axes", 3, -1, 1) for row in rows)
    if not np.allclose(np.array(axes) @ np.transpose(axes), np.eye(3), atol=0.02) or np.linalg.det(axes) < 0:
        raise BadInput(f"{where}, axes: are not a right-handed set of unit vectors; run `selfmodel setup`")
    vectors: Any = (
        numbers(entry.get("offset", [0, 0, 0]), f"{where}, offset", 3, -5, 5, "m/s²"),
        numbers(entry.get("scale", [1, 1, 1]), f"{where}, scale", 3, 0.5, 1.5),
        numbers(entry.get("gyro_bias", [0, 0, 0]), f"{where}, gyro_bias", 3, -50, 50, "degrees a second"),
    )
    calibration = ImuCalibration(axes, vectors[0], vectors[1], tuple(np.radians(vectors[2]).tolist()))
    if "topic" in entry:
        if "chip" in entry:
            raise BadInput(f"{where}: has both a chip and a topic; remove one")
        return ImuConfig(topic=_text(entry["topic"], f"{where}, topic"), calibration=calibration)
    mapping(entry, where, IMU_KEYS, required=("chip", "bus"))
    chip = CHIPS[choice(entry["chip"], f"{where}, chip", CHIPS)]
    address = _whole(entry.get("address", chip.addresses[0]), f"{where}, address", 0, 127)
    if address not in chip.addresses:
        choices = " or ".join(f"0x{each:02X}" for each in chip.addresses)
        raise BadInput(f"{where}, address: {chip.name} cannot be at {address}; write {choices}")
    return ImuConfig(chip.name, _text(entry["bus"], f"{where}, bus"), address, calibration=calibration)
