from gaprl_test_msgs.msg import TFMessage

__all__ = ["TFMessage"]
