"""`selfmodel identify`: the loop on a simulated or recorded robot, without ROS."""

import argparse

from selfmodel_ros.cli.options import add_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "robot", "replay", "parts", "method", "physics", "actions", "seed", "out", "resume")


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.cli.opening import open_robot, open_run
    from selfmodel_ros.cli.terminal import Terminal

    folder = open_run(args, "identify")
    with Terminal(folder) as terminal:
        from selfmodel_ros.runs.life import Life

        return terminal.sum_up(Life(folder, terminal).identify(open_robot(folder)))
