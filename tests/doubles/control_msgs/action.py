from gaprl_test_msgs.action import GripperCommand, ParallelGripperCommand

__all__ = ["GripperCommand", "ParallelGripperCommand"]
