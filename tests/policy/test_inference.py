"""The exported graphs are the PyTorch classes. If these fail, run `make graphs`."""

import numpy as np
import pytest
import torch

from gaprl_core import inference
from gaprl_core.errors import InputError
from gaprl_perception.log import DETECTOR
from gaprl_perception.log.network import LocalGraspNet
from gaprl_policy.actor import INPUTS, POLICY
from gaprl_policy.network import PolicyNet
from gaprl_policy.observation import shapes

RNG = np.random.default_rng(0)


def regions(count):
    return [RNG.normal(size=(count, *shape)).astype("f4") for shape in ((32, 32, 4), (8,))]


def observation(count):
    inputs = {key: RNG.normal(size=(1, *shapes(count)[key])).astype("f4") for key in INPUTS}
    inputs["mask"][:] = np.arange(count) < 5
    return list(inputs.values())


@pytest.mark.parametrize("count", [1, 12, 64])
@pytest.mark.parametrize(
    ("model", "make", "inputs"),
    [
        (DETECTOR, LocalGraspNet, regions),
        (DETECTOR, lambda: LocalGraspNet(8, 32), regions),
        (POLICY, PolicyNet, observation),
        (POLICY, lambda: PolicyNet("keypoints", chooses=False), observation),
    ],
)
def test_any_weights_give_what_pytorch_gives(model, make, inputs, count, tmp_path):
    torch.manual_seed(count)
    network = make()
    for weights in network.parameters():
        weights.data += 0.02 * torch.randn_like(weights)
    network.save(path := tmp_path / "weights.safetensors")
    example = inputs(count)
    expected = type(network).load(path).on_arrays(*example)
    for found, wanted in zip(model.load(path)[1](*example), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=2e-4, rtol=1e-4)


def test_without_pytorch_what_needs_it_names_the_extra(monkeypatch):
    monkeypatch.setattr(inference, "find_spec", lambda _: None)
    run = DETECTOR.load(None)[1]
    assert DETECTOR.place(run, None, "auto", regions(2)) == (run, "cpu")
    with pytest.raises(InputError, match="`torch` extra"):
        DETECTOR.place(run, None, "cuda", regions(2))
    with pytest.raises(InputError, match="`torch` extra"):
        POLICY.load(POLICY.shipped.with_stem("paper"))


def test_cuda_is_used_if_there_is_one_and_refused_if_not():
    run, example = DETECTOR.load(None)[1], regions(4)
    if torch.cuda.is_available():
        on_gpu, _ = DETECTOR.place(run, None, "cuda", example)
        np.testing.assert_allclose(on_gpu(*example)[0], run(*example)[0], atol=2e-3)
    else:
        with pytest.raises(InputError, match="no GPU"):
            DETECTOR.place(run, None, "cuda", example)
