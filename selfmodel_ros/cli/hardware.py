"""What the commands share that touch a physical robot."""

import argparse
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.commissioning.dialogue import Dialogue
from selfmodel_ros.robots.config import ImuConfig, RobotConfig, default_config_path
from selfmodel_ros.robots.driver import SIGNALS
from selfmodel_ros.robots.fault import Fault, Halted
from selfmodel_ros.robots.imu.chips import CHIPS
from selfmodel_ros.robots.imu.sensor import ImuSource, Sensor
from selfmodel_ros.robots.physical import PhysicalRobot, robot_clock


def add_config_flags(parser: argparse.ArgumentParser) -> None:
    where = f"the physical robot's configuration (default: {default_config_path()})".replace("%", "%%")
    parser.add_argument("--config", metavar="FILE", type=Path, help=where)
    parser.add_argument("--port", help="the servos' serial port, if it is not the usual one")


def add_hardware_flags(parser: argparse.ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument("--yes", action="store_true", help="move the physical robot without asking first")


def open_imu(imu: ImuConfig) -> ImuSource:
    if imu.chip:
        return Sensor(CHIPS[imu.chip], imu.bus, imu.address)
    try:
        from selfmodel_ros.nodes.imu_listener import ImuListener
    except ImportError:
        raise BadInput(f"reading {imu.topic} needs ROS 2; source its setup.bash first") from None
    return ImuListener(imu.topic)


@contextmanager
def physical_robot(config: RobotConfig, args: argparse.Namespace) -> Iterator[PhysicalRobot]:
    """The robot with torque on, once the operator agrees. However the block ends, it is lowered and limp."""
    config = replace(config, port=args.port or config.port)
    handlers = {number: signal.getsignal(number) for number in SIGNALS}
    with closing(open_imu(config.imu)) as imu:
        robot = PhysicalRobot(config, imu, robot_clock(config))
        try:
            _on_signals(_interrupt)
            robot.begin()
            _start(robot, None if args.yes else Dialogue())
            yield robot
        finally:
            _on_signals(signal.SIG_IGN)
            robot.close()
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _start(robot: PhysicalRobot, operator: Dialogue | None) -> None:
    watch = robot.driver.watch
    while watch.now <= watch.safety.servo_seconds + robot.period:  # until every fault has had time to show
        robot.read()
        time.sleep(0.02)
    if robot.read().tilt is None:
        raise Halted(
            Fault("imu", robot.imu_problem or "the IMU does not read gravity; run `selfmodel doctor`")
        )
    if silent := ", ".join(f"joint_{joint + 1}" for joint in watch.silent()):
        if not (operator and operator.agree(f"No answer from {silent}. Go on without?", False)):
            raise Halted(Fault("silent", f"no answer from {silent}; run `selfmodel doctor`"))
        robot.carry_on()
    if operator:
        operator.wait("The robot is about to move. Keep clear of it; Ctrl-C lowers it")
    robot.enable()


def _on_signals(handler: Any) -> None:
    for number in SIGNALS:
        signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    _on_signals(signal.SIG_IGN)  # a second signal must not cut the lowering short
    raise KeyboardInterrupt
