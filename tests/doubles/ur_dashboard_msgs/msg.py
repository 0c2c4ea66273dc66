from gaprl_test_msgs.msg import SafetyMode

__all__ = ["SafetyMode"]
