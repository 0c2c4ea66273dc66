from gaprl_test_msgs.msg import ControllerState

__all__ = ["ControllerState"]
