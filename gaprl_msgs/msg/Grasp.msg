# A parallel-jaw grasp, in the frame of the message that holds it.

int64 UNTRACKED=-1

# The origin is midway between the centres of the pads when they hold the object. The gripper
# approaches along +z and closes along x, so a half turn about z is the same grasp.
geometry_msgs/Pose pose

# The opening needed, in m.
float64 width

# The estimated chance that the grasp holds, from 0 to 1.
float64 score

# Stays with the grasp from image to image, or is UNTRACKED.
int64 id -1
