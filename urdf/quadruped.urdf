<?xml version="1.0"?>
<robot name="quadruped">
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <mass value="0.5" />
      <inertia ixx="0.000520833333" ixy="0" ixz="0" iyy="0.00117083333" iyz="0" izz="0.00148333333" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.16 0.1 0.05" />
      </geometry>
      <material name="trunk">
        <color rgba="0.35 0.4 0.47 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.16 0.1 0.05" />
      </geometry>
    </collision>
  </link>
  <link name="part_1">
    <inertial>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <mass value="0.08" />
      <inertia ixx="1.2e-05" ixy="0" ixz="0" iyy="2.26666667e-05" iyz="0" izz="2.26666667e-05" />
    </inertial>
    <visual>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_1" type="revolute">
    <parent link="base_link" />
    <child link="part_1" />
    <origin xyz="0.056 0.05 0" rpy="0 0 1.5707963267949" />
    <axis xyz="0 0 1" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_2">
    <inertial>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <mass value="0.08" />
      <inertia ixx="1.2e-05" ixy="0" ixz="0" iyy="2.26666667e-05" iyz="0" izz="2.26666667e-05" />
    </inertial>
    <visual>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="base_link" />
    <child link="part_2" />
    <origin xyz="0.056 -0.05 0" rpy="0 0 -1.5707963267949" />
    <axis xyz="0 0 1" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_3">
    <inertial>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <mass value="0.08" />
      <inertia ixx="1.2e-05" ixy="0" ixz="0" iyy="2.26666667e-05" iyz="0" izz="2.26666667e-05" />
    </inertial>
    <visual>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="base_link" />
    <child link="part_3" />
    <origin xyz="-0.056 0.05 0" rpy="0 0 1.5707963267949" />
    <axis xyz="0 0 1" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_4">
    <inertial>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <mass value="0.08" />
      <inertia ixx="1.2e-05" ixy="0" ixz="0" iyy="2.26666667e-05" iyz="0" izz="2.26666667e-05" />
    </inertial>
    <visual>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.025 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.03 0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="base_link" />
    <child link="part_4" />
    <origin xyz="-0.056 -0.05 0" rpy="0 0 -1.5707963267949" />
    <axis xyz="0 0 1" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_5">
    <inertial>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="1.04166667e-05" ixy="0" ixz="0" iyy="0.000125208333" iyz="0" izz="0.000125208333" />
    </inertial>
    <visual>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_5" type="revolute">
    <parent link="part_1" />
    <child link="part_5" />
    <origin xyz="0.05 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_6">
    <inertial>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="1.04166667e-05" ixy="0" ixz="0" iyy="0.000125208333" iyz="0" izz="0.000125208333" />
    </inertial>
    <visual>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_6" type="revolute">
    <parent link="part_2" />
    <child link="part_6" />
    <origin xyz="0.05 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_7">
    <inertial>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="1.04166667e-05" ixy="0" ixz="0" iyy="0.000125208333" iyz="0" izz="0.000125208333" />
    </inertial>
    <visual>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_7" type="revolute">
    <parent link="part_3" />
    <child link="part_7" />
    <origin xyz="0.05 0 0" rpy="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.22173047639603" upper="1.22173047639603" effort="4.1" velocity="3.31612557878923" />
  </joint>
  <link name="part_8">
    <inertial>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="1.04166667e-05" ixy="0" ixz="0" iyy="0.000125208333" iyz="0" izz="0.000125208333" />
    </inertial>
    <visual>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
      <material name="part">
        <color rgba="0.25 0.55 0.8 1" />
      </material>
    </visual>
    <collision>
      <origin xyz="0.06 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.12 0.025 0.025" />
      </geometry>
    </collision>
  </link>
  <joint name="joint_8" type="revolute">
    <parent link="part_4" />
    <child link="part_8" />
    <origin xyz="0.05 0 0" rpy="0 0 0" />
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
    <part link="part_1" name="hip 1" state="sound" />
    <part link="part_2" name="hip 2" state="sound" />
    <part link="part_3" name="hip 3" state="sound" />
    <part link="part_4" name="hip 4" state="sound" />
    <part link="part_5" name="leg 1" state="sound" />
    <part link="part_6" name="leg 2" state="sound" />
    <part link="part_7" name="leg 3" state="sound" />
    <part link="part_8" name="leg 4" state="sound" />
  </selfmodel>
</robot>
