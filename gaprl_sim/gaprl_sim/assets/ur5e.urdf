<?xml version="1.0"?>
<!-- A UR5e for the simulated cell, from Universal Robots' published link lengths, masses and joint
     limits. Shapes and inertias are cylinders of about the right size. A real arm has its own
     calibration: use its robot_description. -->
<robot name="ur5e">
  <link name="base_link"/>
  <link name="base"/>
  <link name="flange"/>
  <link name="tool0"/>
  <link name="base_link_inertia">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="4.0"/>
      <inertia ixx="0.009" iyy="0.009" izz="0.011" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.1"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.1"/></geometry>
    </collision>
  </link>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="3.761"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.007" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
    </collision>
  </link>
  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.2125 0 0.138"/>
      <mass value="8.058"/>
      <inertia ixx="0.012" iyy="0.13" izz="0.13" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.2125 0 0.138" rpy="0 1.570796326795 0"/>
      <geometry><cylinder radius="0.05" length="0.425"/></geometry>
    </visual>
    <collision>
      <origin xyz="-0.2125 0 0.138" rpy="0 1.570796326795 0"/>
      <geometry><cylinder radius="0.05" length="0.425"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.425 0 0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
    </visual>
    <collision>
      <origin xyz="-0.425 0 0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
    </collision>
  </link>
  <link name="forearm_link">
    <inertial>
      <origin xyz="-0.2422 0 0.007"/>
      <mass value="2.846"/>
      <inertia ixx="0.002" iyy="0.04" izz="0.04" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.01" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.1"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0.01" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.1"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.1961 0 0.007" rpy="0 1.570796326795 0"/>
      <geometry><cylinder radius="0.038" length="0.3922"/></geometry>
    </visual>
    <collision>
      <origin xyz="-0.1961 0 0.007" rpy="0 1.570796326795 0"/>
      <geometry><cylinder radius="0.038" length="0.3922"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.3922 0 0.02" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </visual>
    <collision>
      <origin xyz="-0.3922 0 0.02" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </collision>
  </link>
  <link name="wrist_1_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1.37"/>
      <inertia ixx="0.002" iyy="0.001" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </collision>
  </link>
  <link name="wrist_2_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1.3"/>
      <inertia ixx="0.002" iyy="0.001" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </collision>
  </link>
  <link name="wrist_3_link">
    <inertial>
      <origin xyz="0 0 -0.022"/>
      <mass value="0.365"/>
      <inertia ixx="0.0002" iyy="0.0002" izz="0.0003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.022" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.044"/></geometry>
    </visual>
    <collision>
      <origin xyz="0 0 -0.022" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.044"/></geometry>
    </collision>
  </link>
  <joint name="base_link-base_link_inertia" type="fixed">
    <parent link="base_link"/>
    <child link="base_link_inertia"/>
    <origin xyz="0 0 0" rpy="0 0 3.14159265359"/>
  </joint>
  <joint name="base_link-base" type="fixed">
    <parent link="base_link"/>
    <child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 3.14159265359"/>
  </joint>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link_inertia"/>
    <child link="shoulder_link"/>
    <origin xyz="0 0 0.1625" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="150"/>
  </joint>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="150"/>
  </joint>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.14159265359" upper="3.14159265359" velocity="3.14159265359" effort="150"/>
  </joint>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/>
    <child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/>
    <child link="wrist_3_link"/>
    <origin xyz="0 0.0996 0" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <joint name="wrist_3-flange" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="flange"/>
    <origin xyz="0 0 0" rpy="0 -1.570796326795 -1.570796326795"/>
  </joint>
  <joint name="flange-tool0" type="fixed">
    <parent link="flange"/>
    <child link="tool0"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 1.570796326795"/>
  </joint>
</robot>
