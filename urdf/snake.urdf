<?xml version="1.0"?>
<robot name="snake">
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <mass value="0.25" />
      <inertia ixx="0.000154166667" ixy="0" ixz="0" iyy="0.000260416667" iyz="0" izz="0.000310416667" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.07 0.05" />
      </geometry>
      <material name="trunk">
        <color rgba="0.35 0.4 0.47 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.07 0.05" />
      </geometry>
    </collision>
  </link>
  <link name="part_1">
    <inertial>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <mass value="0.14" />
      <inertia ixx="5.62916667e-05" ixy="0" ixz="0" iyy="0.000108791667" iyz="0" izz="0.0001365" />
    </inertial>
    <visual>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_1" type="revolute">
    <parent link="base_link" />
    <child link="part_1" />
    <origin xyz="0.05 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_2">
    <inertial>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <mass value="0.14" />
      <inertia ixx="5.62916667e-05" ixy="0" ixz="0" iyy="0.000108791667" iyz="0" izz="0.0001365" />
    </inertial>
    <visual>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="part_1" />
    <child link="part_2" />
    <origin xyz="0.09 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_3">
    <inertial>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <mass value="0.14" />
      <inertia ixx="5.62916667e-05" ixy="0" ixz="0" iyy="0.000108791667" iyz="0" izz="0.0001365" />
    </inertial>
    <visual>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="base_link" />
    <child link="part_3" />
    <origin xyz="-0.05 0 0" rpy="0 0 3.14159265358979" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_4">
    <inertial>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <mass value="0.14" />
      <inertia ixx="5.62916667e-05" ixy="0" ixz="0" iyy="0.000108791667" iyz="0" izz="0.0001365" />
    </inertial>
    <visual>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.045 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.09 0.06 0.035" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="part_3" />
    <child link="part_4" />
    <origin xyz="0.09 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="imu_link">
    <inertial>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <mass value="0" />
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0" />
    </inertial>
  </link>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link" />
    <child link="imu_link" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
  <selfmodel format="1" tilt_gain="1">
    <part link="base_link" name="" state="sound" />
    <part link="part_1" name="segment 1" state="sound" />
    <part link="part_2" name="segment 2" state="sound" />
    <part link="part_3" name="segment 3" state="sound" />
    <part link="part_4" name="segment 4" state="sound" />
  </selfmodel>
</robot>
