"""`selfmodel call`: the operator's services, where `ros2 service call` is not installed."""

import argparse

from selfmodel_ros.cli.up import require_ros
from selfmodel_ros.errors import DONE, FAILED, BadInput, SelfModelError

SERVICES = ("start", "stop", "torque_off", "carry_on", "reboot", "lose_leg")
PATIENCE = 10.0  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("service", help=f"{', '.join(SERVICES)}; in a namespace, as in /robot_1/start")


def run(args: argparse.Namespace) -> int:
    if args.service.rpartition("/")[2] not in SERVICES:
        raise BadInput(f"there is no service {args.service!r}; choose one of {', '.join(SERVICES)}")
    require_ros()
    import rclpy
    from rclpy.exceptions import InvalidServiceNameException
    from std_srvs.srv import SetBool, Trigger

    name = args.service.removesuffix("_off")
    kind = Trigger if name == args.service else SetBool  # whose request is false by default
    rclpy.init(args=[])
    try:
        node = rclpy.create_node("selfmodel_call")
        client = node.create_client(kind, name)
        if client.wait_for_service(PATIENCE):
            future = client.call_async(kind.Request())
            rclpy.spin_until_future_complete(node, future, timeout_sec=PATIENCE)
            if future.done():
                print(future.result().message or "done")
                return DONE if future.result().success else FAILED
        raise SelfModelError(
            f"{name} does not answer; check that the nodes run, in this namespace and ROS domain"
        )
    except InvalidServiceNameException:
        raise BadInput(f"{args.service!r} is not a ROS name; write it as in /robot_1/start") from None
    finally:
        rclpy.try_shutdown()
