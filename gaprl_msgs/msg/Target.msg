# The object being picked, in the frame and at the stamp of the message that holds it.

int64 id

# The point whose velocity `twist` gives.
geometry_msgs/Point position
geometry_msgs/Twist twist

# The standard deviation of the linear velocity along its least known direction, in m/s.
float64 speed_sigma
