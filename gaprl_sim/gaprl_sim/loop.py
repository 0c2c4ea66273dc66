"""Closes the loop between the simulated cell and the stack."""

from gaprl_bringup.stack import Stack
from gaprl_control.reasons import Reason
from gaprl_core.camera import DepthFrame
from gaprl_core.messages import Phase
from gaprl_sim.simulation import Simulation


def advance(simulation: Simulation, stack: Stack) -> DepthFrame | None:
    """One control period of a pick that has been started. Returns the image that came, if any."""
    frame = simulation.advance()
    if (setpoint := stack.tick(simulation.time, simulation.joints, frame)) is not None:
        simulation.command(setpoint)
    state = stack.controller.state(simulation.time)
    if state.phase is Phase.IDLE and state.reason != Reason.PICKED:
        simulation.give_up(state.reason)
    return frame
