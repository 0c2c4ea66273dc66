"""The parts of the simulator node, and the processes of the demo."""
