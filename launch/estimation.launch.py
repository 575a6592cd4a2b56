"""The estimation node alone, for a robot that was launched elsewhere with estimation:=false."""

from launch import LaunchDescription
from selfmodel_ros.nodes.launch_file import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("estimation")
