"""The learned policy that brings the tool to a grasp."""
