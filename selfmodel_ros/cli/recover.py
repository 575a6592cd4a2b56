"""`selfmodel recover`: the whole damage story on a simulated robot, without ROS."""

import argparse
from typing import cast

from selfmodel_ros.cli.options import add_flags
from selfmodel_ros.errors import COULD_NOT_TELL, DONE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "robot", default="starfish")
    add_flags(parser, "damage", "effort", "parts", "method", "physics", "actions", "seed", "out", "resume")


def run(args: argparse.Namespace) -> int:
    from selfmodel_ros.body.catalog import load_body
    from selfmodel_ros.body.damage import damaged
    from selfmodel_ros.cli.opening import open_robot, open_run
    from selfmodel_ros.cli.terminal import Terminal
    from selfmodel_ros.runs.story import tell_story, usual_loss

    args.replay = None
    if args.resume is None:
        body = load_body(args.robot)
        args.damage = args.damage or f"{usual_loss(body)}:lost"
        damaged(body, args.damage)  # bad input is refused now, not in mid-walk
    folder = open_run(args, "recover", damage=args.damage, effort=args.effort)
    with Terminal(folder) as terminal:
        from selfmodel_ros.robots.simulated import SimulatedRobot
        from selfmodel_ros.runs.life import Life
        from selfmodel_ros.runs.model_file import is_trusted
        from selfmodel_ros.runs.recovery import Recovery

        life, robot = Life(folder, terminal), cast(SimulatedRobot, open_robot(folder))
        belief = life.identify(robot)
        if not is_trusted(belief):
            return COULD_NOT_TELL

        def harm() -> None:
            terminal.conclude(f"The simulator harms the robot, unknown to it: {args.damage}.")
            robot.damage(args.damage)

        tell_story(Recovery(life, robot, belief, args.effort), harm, robot.world.pose)
    return DONE
