"""Pick one object, and put it down at the taught place."""

import rclpy
from rclpy.action import ActionClient

from gaprl_msgs.action import Pick

rclpy.init()
node = rclpy.create_node("my_application")
client = ActionClient(node, Pick, "gaprl/pick")
client.wait_for_server()
rclpy.spin_until_future_complete(node, sent := client.send_goal_async(Pick.Goal(place=True)))
rclpy.spin_until_future_complete(node, ended := sent.result().get_result_async())
print(ended.result().result.reason, ended.result().result.message, sep=": ")
rclpy.shutdown()
