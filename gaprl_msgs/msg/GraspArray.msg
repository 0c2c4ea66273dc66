# Perception's answer to one depth image: that image's stamp, and the arm's base frame.
std_msgs/Header header

Grasp[] grasps

# Empty while there is no target.
Target[<=1] target
