"""`selfmodel setup`: write a physical robot's configuration, or correct it from a run."""

import argparse
import math
import shlex
from contextlib import closing
from itertools import count
from pathlib import Path

from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import load_parts, parts_to_yaml
from selfmodel_ros.cli.hardware import add_config_flags, open_imu
from selfmodel_ros.errors import DONE, BadInput
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.commissioning.correction import SETTLED, corrected
from selfmodel_ros.robots.commissioning.dialogue import Dialogue
from selfmodel_ros.robots.commissioning.imu import sample
from selfmodel_ros.robots.commissioning.wizard import choose_imu, choose_port, commission
from selfmodel_ros.robots.config import (
    ImuConfig,
    RobotConfig,
    config_to_yaml,
    default_config_path,
    load_config,
)
from selfmodel_ros.runs.folder import MODEL, RUN, RunFolder, in_full, write_whole
from selfmodel_ros.runs.model_file import is_trusted, load_belief

URDF_ENDINGS = (".urdf", ".xacro")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument(
        "--parts", metavar="NAME_OR_FILE", help="the sizes and masses (default: ask for them)"
    )
    imu = parser.add_mutually_exclusive_group()
    imu.add_argument("--i2c", metavar="BUS", help="the IMU's bus, such as /dev/i2c-1 (default: look for it)")
    imu.add_argument("--imu-topic", metavar="TOPIC", help="use this sensor_msgs/Imu topic instead of a chip")
    parser.add_argument("--apply", metavar="RUN", help="only write the directions and zeros that a run found")


def run(args: argparse.Namespace) -> int:
    path = (args.config or default_config_path()).expanduser()
    if args.apply is None:
        _save(path, _commission(args, path))
        name = shlex.quote(str(path))
        flag, argument = (f" --config {name}", f" config:={name}") if args.config else ("", "")
        print(f"Next: `selfmodel doctor{flag}`, then `selfmodel up physical{argument}`")
    elif args.port or args.parts or args.i2c or args.imu_topic:
        raise BadInput("--apply changes only directions and zeros; give no other flag than --config")
    else:
        _apply(RunFolder(Path(args.apply).expanduser()), path)
    return DONE


def _commission(args: argparse.Namespace, path: Path) -> RobotConfig:
    given, dialogue = None if args.parts is None else load_parts(args.parts), Dialogue()
    if path.is_dir():
        raise BadInput(f"{path}: is a folder; name a file, such as {path / 'robot.yaml'}")
    path.parent.mkdir(parents=True, exist_ok=True)
    trial = _unused(path, "trial")
    trial.touch()  # a folder that cannot be written must show before the work, not after it
    trial.unlink()

    def keep_parts(parts: PartSet) -> str:
        if given:
            return str(in_full(args.parts))
        file = _unused(path, "parts")
        write_whole(file, parts_to_yaml(parts))
        dialogue.say(f"The parts are in {file}; give that as --parts if you run setup again.")
        return file.name

    port = args.port or choose_port(dialogue)
    imu = ImuConfig(topic=args.imu_topic) if args.imu_topic else choose_imu(dialogue, args.i2c)
    with closing(open_imu(imu)) as source:
        sample(source)  # likewise a dead IMU
        return commission(dialogue, port, imu, source, given, keep_parts)


def _apply(folder: RunFolder, path: Path) -> None:
    config = load_config(path)
    if not (folder.has(RUN) and folder.has(MODEL)):
        raise BadInput(f"{folder.path}: has no {RUN} and {MODEL}; give the folder of a finished run")
    belief, settings = load_belief(folder.path), folder.settings
    if not is_trusted(belief):
        raise BadInput(f"{folder.path}: its model is only a guess; resume the run with more actions")
    # A URDF has no calibration to be converted by, so the robot is made to agree with it.
    design = belief.best if Path(settings.get("model") or "").suffix.lower() in URDF_ENDINGS else None
    new = corrected(config, _diagnosed(folder) or belief, settings["calibration"], design)
    if config_to_yaml(new) == config_to_yaml(config):
        print(f"{path} agrees with this run; nothing was changed.")
        return
    for number, (old, servo) in enumerate(zip(config.servos, new.servos, strict=True), 1):
        if servo.direction != old.direction:
            print(f"joint_{number}: direction {old.direction} → {servo.direction}")
        if not math.isclose(servo.zero, old.zero, abs_tol=1e-4):
            print(f"joint_{number}: zero {math.degrees(old.zero):.1f}° → {math.degrees(servo.zero):.1f}°")
    _save(path, new)
    print("Restart the nodes. Earlier models and gaits are converted when given as model:= and gait:=.")


def _diagnosed(folder: RunFolder) -> Belief | None:
    """The body after the run's last diagnosis, if it had one."""
    from selfmodel_ros.runs.diagnosis import DIAGNOSED_MODEL, DIAGNOSIS  # which loads the physics

    if not folder.has(DIAGNOSIS):
        return None
    found = folder.read_json(DIAGNOSIS)
    kinds = {each["kind"] for each in found["findings"]}
    if "swapped" in kinds:
        raise BadInput(f"{folder.path}: two ids are swapped; exchange those two entries under `joints`")
    if "unexplained" in kinds or any(each["probability"] < SETTLED for each in found["findings"]):
        raise BadInput(f"{folder.path}: its diagnosis is not sure enough to correct the servos by")
    return load_belief(folder.path / DIAGNOSED_MODEL)


def _save(path: Path, config: RobotConfig) -> None:
    if path.exists():
        backup = _unused(path, "backup")
        write_whole(backup, path.read_bytes())
        print(f"The earlier configuration is kept as {backup}")
    write_whole(path.resolve(), config_to_yaml(config))  # through a link, which stays one
    print(f"Wrote {path}")


def _unused(path: Path, kind: str) -> Path:
    """Such as robot.backup-1.yaml, beside robot.yaml."""
    names = (path.with_suffix(f".{kind}-{number}.yaml") for number in count(1))
    return next(name for name in names if not name.exists())
