"""`selfmodel doctor`: check a physical robot without moving it, and name the fix for what is wrong."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from selfmodel_ros.cli.hardware import add_config_flags, open_imu
from selfmodel_ros.errors import DONE, FAILED
from selfmodel_ros.robots.bus import BusError
from selfmodel_ros.robots.commissioning.checkup import Check, check_imu, check_servos
from selfmodel_ros.robots.config import RobotConfig, load_config
from selfmodel_ros.robots.dynamixel.line import PortBusy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_flags(parser)


def run(args: argparse.Namespace) -> int:
    config, problems = load_config(args.config), 0
    for check in _checks(replace(config, port=args.port or config.port)):
        print(f"{check.level:8}{check.subject:10}{check.text}", flush=True)
        problems += check.level == "PROBLEM"
    print(f"Problems: {problems}." if problems else "No problem was found.")
    return FAILED if problems else DONE


def _checks(config: RobotConfig) -> Iterator[Check]:
    try:
        yield from check_servos(config)
    except BusError as error:
        yield Check("PROBLEM", "port", str(error))
        if isinstance(error, PortBusy):
            return  # waking the IMU would take the tilt from a robot that may be walking
    with closing(open_imu(config.imu)) as imu:
        yield from check_imu(config, imu)
