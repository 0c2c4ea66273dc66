# docker compose -f docker/compose.yaml up robot   (or sim, or rviz)
# CELL names the folder that holds cell.yaml and the calibrations. Recordings are written there too.
x-gaprl: &gaprl
  image: gaprl
  build: {context: .., dockerfile: docker/Dockerfile}
  stop_signal: SIGINT
  init: true

x-display: &display
  DISPLAY: ${DISPLAY:-}

services:
  robot:
    <<: *gaprl
    # DDS and the UR's reverse connection need the host's network; shared memory, its IPC.
    network_mode: host
    ipc: host
    ulimits: {rtprio: 99}
    device_cgroup_rules:
      - c 81:* rmw  # Video.
      - c 188:* rmw  # USB serial.
      - c 189:* rmw  # USB.
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
    volumes:
      - ${CELL:-..}:/cell
      - /dev:/dev  # All of it, as a camera that reconnects comes back under a new name.
    command:
      - ros2
      - launch
      - gaprl_bringup
      - ur5e_2f85.launch.yaml
      - profile:=/cell/cell.yaml
      - kinematics:=/cell/kinematics.yaml
      - robot_ip:=${ROBOT_IP:-}
      - record:=${RECORD:-false}

  rviz:
    <<: *gaprl
    network_mode: host
    ipc: host
    environment:
      <<: *display
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
    volumes:
      - ${CELL:-..}:/cell:ro
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
    command: >-
      ros2 launch gaprl_bringup robot.launch.yaml profile:=/cell/cell.yaml rviz:=true
      camera:=false perception:=false policy:=false controller:=false

  sim:
    <<: *gaprl
    network_mode: none  # So that it can never meet a real arm.
    shm_size: 512m
    environment:
      <<: *display
      ROS_DOMAIN_ID: 231
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
    command: ros2 launch gaprl_sim sim.launch.yaml manual:=true rviz:=${RVIZ:-false}
