# Where the pick sequence stands, once every control period, in the arm's base frame.

string IDLE="idle"
string SEARCH="search"
string APPROACH="approach"
string MOVE_FORWARD="move_forward"
string GRASP="grasp"
string RETRACT="retract"
string RECOVER="recover"
string PLACE="place"
string RELEASE="release"
string RETURN="return"
string STOPPING="stopping"

std_msgs/Header header

# Counts the picks started.
uint32 pick

# One of the constants above.
string phase

# Closings of the fingers in this pick.
uint32 attempts

bool holding

# Why the last pick ended, once the phase is IDLE; before that, why the arm is braking.
string reason

# The point on the object that the application asked for, if it gave one.
geometry_msgs/Point[<=1] target_point

# False in a dry run, when nothing is sent to the arm or the gripper.
bool enabled

# The reason that is latched until gaprl/reset. Empty if there is none.
string fault

# The stamp of the depth image behind the newest command. Zero if there is none.
builtin_interfaces/Time depth_stamp
