<?xml version="1.0"?>
<robot name="starfish">
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <mass value="0.5" />
      <inertia ixx="0.000603708333" ixy="0" ixz="0" iyy="0.000603708333" iyz="0" izz="0.000833333333" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.1 0.067" />
      </geometry>
      <material name="trunk">
        <color rgba="0.35 0.4 0.47 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.1 0.067" />
      </geometry>
    </collision>
  </link>
  <link name="part_1">
    <inertial>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <mass value="0.143" />
      <inertia ixx="6.58395833e-05" ixy="0" ixz="0" iyy="0.000114995833" iyz="0" izz="0.000165939583" />
    </inertial>
    <visual>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_1" type="revolute">
    <parent link="base_link" />
    <child link="part_1" />
    <origin xyz="0 0.05 0" rpy="0 0 1.5707963267949" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_2">
    <inertial>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <mass value="0.143" />
      <inertia ixx="6.58395833e-05" ixy="0" ixz="0" iyy="0.000114995833" iyz="0" izz="0.000165939583" />
    </inertial>
    <visual>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="base_link" />
    <child link="part_2" />
    <origin xyz="0.05 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_3">
    <inertial>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <mass value="0.143" />
      <inertia ixx="6.58395833e-05" ixy="0" ixz="0" iyy="0.000114995833" iyz="0" izz="0.000165939583" />
    </inertial>
    <visual>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="base_link" />
    <child link="part_3" />
    <origin xyz="0 -0.05 0" rpy="0 0 -1.5707963267949" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_4">
    <inertial>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <mass value="0.143" />
      <inertia ixx="6.58395833e-05" ixy="0" ixz="0" iyy="0.000114995833" iyz="0" izz="0.000165939583" />
    </inertial>
    <visual>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.0475 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.095 0.07 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="base_link" />
    <child link="part_4" />
    <origin xyz="-0.05 0 0" rpy="0 0 3.14159265358979" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_5">
    <inertial>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <mass value="0.128" />
      <inertia ixx="1.44213333e-05" ixy="0" ixz="0" iyy="0.000136277333" iyz="0" izz="0.000136277333" />
    </inertial>
    <visual>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_5" type="revolute">
    <parent link="part_1" />
    <child link="part_5" />
    <origin xyz="0.095 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_6">
    <inertial>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <mass value="0.128" />
      <inertia ixx="1.44213333e-05" ixy="0" ixz="0" iyy="0.000136277333" iyz="0" izz="0.000136277333" />
    </inertial>
    <visual>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_6" type="revolute">
    <parent link="part_2" />
    <child link="part_6" />
    <origin xyz="0.095 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_7">
    <inertial>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <mass value="0.128" />
      <inertia ixx="1.44213333e-05" ixy="0" ixz="0" iyy="0.000136277333" iyz="0" izz="0.000136277333" />
    </inertial>
    <visual>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_7" type="revolute">
    <parent link="part_3" />
    <child link="part_7" />
    <origin xyz="0.095 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_8">
    <inertial>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <mass value="0.128" />
      <inertia ixx="1.44213333e-05" ixy="0" ixz="0" iyy="0.000136277333" iyz="0" izz="0.000136277333" />
    </inertial>
    <visual>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.055 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.11 0.026 0.026" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_8" type="revolute">
    <parent link="part_4" />
    <child link="part_8" />
    <origin xyz="0.095 0 0" rpy="0 0 0" />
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
    <part link="part_1" name="upper leg 1" state="sound" />
    <part link="part_2" name="upper leg 2" state="sound" />
    <part link="part_3" name="upper leg 3" state="sound" />
    <part link="part_4" name="upper leg 4" state="sound" />
    <part link="part_5" name="lower leg 1" state="sound" />
    <part link="part_6" name="lower leg 2" state="sound" />
    <part link="part_7" name="lower leg 3" state="sound" />
    <part link="part_8" name="lower leg 4" state="sound" />
  </selfmodel>
</robot>
