# gaprl and the drivers of a UR, a Robotiq and a RealSense, on the official Jazzy image.
#   docker build -f docker/Dockerfile -t gaprl .
#   docker build -f docker/Dockerfile -t gaprl:cuda --build-arg TORCH=cu130 .
FROM ros:jazzy-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# ROS's archive keeps only the newest version of each package, so none can be pinned.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends \
      libegl1 libgl1 libusb-1.0-0 python3-venv \
      ros-jazzy-moveit-configs-utils ros-jazzy-moveit-planners-ompl ros-jazzy-moveit-py \
      ros-jazzy-parallel-gripper-controller ros-jazzy-realsense2-camera ros-jazzy-ur ros-jazzy-xacro \
    && rm -rf /var/lib/apt/lists/*

# The environment sees Jazzy's packages, and keeps to the NumPy that they were built against.
ARG TORCH=cpu
ENV PATH=/opt/venv/bin:$PATH
COPY docker/requirements.txt /tmp/requirements.txt
RUN /usr/bin/python3 -m venv --system-site-packages /opt/venv \
    && pip install --no-cache-dir --no-deps --index-url "https://download.pytorch.org/whl/$TORCH" \
      torch==2.16.0 \
    && pip install --no-cache-dir --extra-index-url "https://download.pytorch.org/whl/$TORCH" \
      --requirement /tmp/requirements.txt

WORKDIR /opt/gaprl
COPY docker/drivers.repos .
RUN mkdir src && vcs import --input drivers.repos src
COPY . src/gaprl
# hadolint ignore=SC1091
RUN apt-get update && rosdep update \
    && rosdep install -y --ignore-src \
      --from-paths src/gaprl src/serial src/robotiq/robotiq_controllers \
        src/robotiq/robotiq_description src/robotiq/robotiq_driver \
      --skip-keys "$(grep -ho 'python3-[a-z0-9-]*-pip' src/gaprl/*/package.xml | xargs)" \
    && rm -rf /var/lib/apt/lists/* \
    && . /opt/ros/jazzy/setup.bash \
    && python -m colcon build --cmake-args -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release \
      --packages-up-to gaprl_sim robotiq_controllers robotiq_description robotiq_driver \
    && rm -rf build log

COPY docker/entrypoint /usr/local/bin/with-gaprl
WORKDIR /cell
ENTRYPOINT ["with-gaprl"]
CMD ["gaprl", "--help"]
