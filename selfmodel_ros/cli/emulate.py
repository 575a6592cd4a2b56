"""`selfmodel emulate`: servos on a pty and an IMU chip, for trying the physical robot's software."""

import argparse
import signal
import sys
from pathlib import Path

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts_file import parts_to_yaml
from selfmodel_ros.cli.options import add_flags
from selfmodel_ros.errors import DONE, BadInput
from selfmodel_ros.robots.config import MOST_SPEED, config_to_yaml
from selfmodel_ros.robots.driver import SIGNALS
from selfmodel_ros.robots.dynamixel.tables import MODELS
from selfmodel_ros.robots.imu.chips import CHIPS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "robot", default="starfish")
    parser.add_argument(
        "--servo", type=str.upper, choices=MODELS, default="XM430-W350", help="the servos' model"
    )
    parser.add_argument("--imu", type=str.lower, choices=CHIPS, default="mpu6050", help="the IMU's chip")
    parser.add_argument("--speed", type=float, default=1.0, help="a multiple of real time")
    add_flags(parser, "seed")


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.speed <= MOST_SPEED:
        raise BadInput(f"--speed {args.speed:g} cannot be used; give 1 to {MOST_SPEED}")
    body = load_body(args.robot)

    from selfmodel_ros.robots.emulation.emulator import Emulator

    for number in SIGNALS:
        signal.signal(number, signal.default_int_handler)
    with Emulator(body, args.servo, args.imu, seed=args.seed, speed=args.speed) as emulator:
        try:
            config = Path(emulator.port).with_name("robot.yaml")
            config.with_name("parts.yaml").write_text(parts_to_yaml(body.part_set()), encoding="utf-8")
            config.write_text(config_to_yaml(emulator.config("parts.yaml")), encoding="utf-8")
            print(
                f"{len(body)} emulated {args.servo} are on {emulator.port}, the IMU on {emulator.i2c}\n"
                "In another terminal:\n"
                f"  selfmodel doctor --config {config}\n"
                f"  selfmodel up physical config:={config}\n"
                "To harm the robot, type PART:KIND here, such as 5:lost. Ctrl-C ends it.",
                flush=True,
            )
            for line in filter(str.strip, sys.stdin):
                try:
                    emulator.damage(line.strip())
                    print("Done.", flush=True)
                except BadInput as error:
                    print(error, flush=True)
            signal.pause()
        except KeyboardInterrupt:
            pass
    return DONE
