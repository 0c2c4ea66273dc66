# All that perception knew, besides the image, when it processed one. Replay repeats it from this.

# The image's stamp.
std_msgs/Header header

# Counts the images processed since the node started.
uint64 index

# The joint positions at the stamp, as in the profile's arm.joints and gripper.joint.
float64[] arm
float64 gripper

# The newest that perception had.
PickState pick

# A point, in the arm's base frame, that was clicked since the last image.
geometry_msgs/PointStamped[<=1] clicked

# What perception keeps from one pick to the next: its correction of the hand-eye calibration in m,
# the images behind that, and the next unused id.
float64 correction
uint32 corrections
int64 next_id

# s that the image took to process.
float64 seconds
