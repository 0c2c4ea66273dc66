# The object being picked, in the frame and at the stamp of the message that holds it.

int64 id

# The point whose velocity `twist` gives.
geometry_msgs/Point position
geometry_msgs/Twist twist

# The standard deviation of the linear velocity along its least known direction, in m/s.
float64 speed_sigma

# Seconds until it is expected to swerve, or not above zero while it does or is due to.
# Empty if it is expected to keep its course.
float64[<=1] steady_for

# A point fixed to it, if one is known. `position` also shifts as more of it comes into view.
geometry_msgs/Point[<=1] anchor
