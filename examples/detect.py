"""Grasps in a NumPy depth image, with no ROS running."""

import numpy as np

from gaprl_perception.files import depth_frame
from gaprl_perception.scene import detect_in_depth

depth = np.full((480, 848), 400, np.uint16)  # Millimetres: a table, with a 4 cm block on it.
depth[200:280, 400:448] = 360
grasps = detect_in_depth(depth_frame(depth, intrinsics=(425, 425, 424, 240)))
print(grasps[0].pose, grasps[0].width, grasps[0].score, sep="\n")
