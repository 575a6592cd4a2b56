"""A physical robot finds its body. The nodes and arguments are in selfmodel_ros/nodes/table.py."""

from launch import LaunchDescription
from selfmodel_ros.nodes.launch_file import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("physical")
