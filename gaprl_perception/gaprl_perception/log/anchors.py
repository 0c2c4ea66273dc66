"""The orientations that LoG scores in each region, and what it predicts for each.

In a region's frame, z is the preferred approach. An orientation is Rz(theta) Ry(gamma) Rx(beta):
theta is one of 12 bins, and (gamma, beta) one of 15 anchors that tilt the approach.
"""

from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

ANGLE_BINS = 12
_THETAS = (np.arange(ANGLE_BINS) + 0.5) * 180 / ANGLE_BINS - 90
_GAMMAS = (-25, 0, 25)
_BETAS = (-50, -25, 0, 25, 50)
ORIENTATIONS = Rotation.from_euler(
    "ZYX", list(product(_THETAS, _GAMMAS, _BETAS)), degrees=True
).as_matrix()
"""(180, 3, 3)."""

SCORE, SHIFT, DEPTH, WIDTH, TURN = range(5)
"""An orientation's outputs. SHIFT and DEPTH are the offset from the region's centre along the
closing and approach axes, and TURN is the angle's residual, about the approach."""
UNITS = np.array([1.0, 0.03, 0.03, 0.085, np.pi / ANGLE_BINS])
"""What an output of 1 stands for: in m for the lengths, and in rad for TURN."""
OPENING = 0.085
"""m: the opening that lengths are normalised to, whatever the gripper."""
