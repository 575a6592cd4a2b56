<?xml version="1.0"?>
<package format="3">
  <name>selfmodel_ros</name>
  <version>0.1.0</version>
  <description>A legged robot works out its own body from two tilt angles</description>
  <maintainer email="maintainers@users.noreply.selfmodelros.example">The selfmodel_ros maintainers</maintainer>
  <license>Not yet chosen</license>

  <exec_depend>rclpy</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
