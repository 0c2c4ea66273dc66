name: image
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  jazzy:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Build
        run: docker build -f docker/Dockerfile -t gaprl .
      - name: Test against Jazzy's own packages
        run: >-
          docker run --rm --shm-size 1g --workdir /opt/gaprl/src/gaprl -e OMP_NUM_THREADS=1 gaprl
          python -m pytest --numprocesses 2 -p no:launch_testing -p no:launch_ros
      - name: Pick, record and replay through the launch files
        run: >-
          docker run --rm --shm-size 1g --network none gaprl bash -ec '
          ros2 launch gaprl_sim sim.launch.yaml record:=true bag:=run | tee sim.log;
          grep -q outcome sim.log;
          ros2 bag info run;
          gaprl replay run --as-recorded > /dev/null;
          timeout 120 ros2 launch gaprl_bringup replay.launch.yaml bag:=run rviz:=false | tee replay.log;
          grep -q "gaprl_policy.*ready" replay.log'
      - name: Read the hardware's launch files
        run: >-
          docker run --rm --network none gaprl bash -ec '
          ros2 launch gaprl_bringup robot.launch.yaml --show-args;
          ros2 launch gaprl_bringup ur5e_2f85.launch.yaml --show-args'
