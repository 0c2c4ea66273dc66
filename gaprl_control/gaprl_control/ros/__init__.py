"""The parts of the controller node. Those that need a driver's own packages stand apart."""
