# The policy's output, in the arm's base frame. It is sent with no grasp too, to show that the
# policy is alive.
std_msgs/Header header

# The name of the policy that sent it.
string policy

# The stamp of the newest depth image behind this command.
builtin_interfaces/Time depth_stamp

# The velocity asked of the tool's origin.
geometry_msgs/Twist twist

# The grasp being approached, turned the way the tool takes it, and its object. Both are predicted
# to the header's stamp. There is a target whenever there is a grasp.
Grasp[<=1] grasp
Target[<=1] target

# The gripper action: finish the pick on `grasp`.
bool engage
