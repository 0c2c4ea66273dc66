"""Export each shipped network's graph, without its weights, for ONNX Runtime."""

import onnx
import torch

from gaprl_perception.log.network import LocalGraspNet
from gaprl_perception.log.regions import CHANNELS, CONTEXT, GRID
from gaprl_policy.actor import INPUTS
from gaprl_policy.network import PolicyNet
from gaprl_policy.observation import shapes


def export(network, example, varying):
    """`varying` gives the axis of each input whose length may change, if it has one."""
    wrapper = torch.nn.Module()
    wrapper.network, wrapper.forward = network, lambda *inputs: network.infer(*inputs)
    axes = tuple({} if axis is None else {axis: torch.export.Dim.DYNAMIC} for axis in varying)
    # Unoptimised, so that each weight keeps its name and layout. The runtime optimises it.
    program = torch.onnx.export(wrapper.eval(), example, dynamic_shapes=(axes,), optimize=False)
    model, stored = program.model_proto, network.state_dict()
    used = {name for node in model.graph.node for name in node.input}
    for tensor in model.graph.initializer:
        if (name := tensor.name.removeprefix("network.")) in stored:
            assert tensor.name in used, name
            onnx.external_data_helper.set_external_data(tensor, f"<{name}>")
            tensor.ClearField("raw_data")
            tensor.name = name
    for node in model.graph.node:
        node.input[:] = [name.removeprefix("network.") for name in node.input]
        node.ClearField("metadata_props")  # They hold paths of this machine.
    for part in ("value_info", "metadata_props"):
        model.graph.ClearField(part)
    for value in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        value.ClearField("metadata_props")
    network.shipped.with_suffix(".onnx").write_bytes(model.SerializeToString())


pillars, context = torch.ones(9, GRID, GRID, CHANNELS), torch.ones(9, CONTEXT)
export(LocalGraspNet.load(), (pillars, context), (0, 0))
observation = tuple(torch.ones(1, *shapes(9)[key]) for key in INPUTS)
export(PolicyNet.load(), observation, (1, 1, 1, None, None))
