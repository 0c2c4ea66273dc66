from gaprl_test_msgs.srv import ListControllers, SwitchController

__all__ = ["ListControllers", "SwitchController"]
