import array

import numpy as np
import pytest

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.errors import InputError
from gaprl_core.ros.depth import frame_from_msgs, frame_to_msgs

INTRINSICS = Intrinsics(425.0, 426.0, 423.5, 239.5)
UNITS = np.random.default_rng(0).integers(0, 2000, (480, 848), np.uint16)
MILLIMETRES = DepthFrame(3.25, UNITS, 0.001, INTRINSICS)
METRES = DepthFrame(3.25, (UNITS / 1000).astype(np.float32), 1.0, INTRINSICS)
TENTHS = DepthFrame(3.25, UNITS, 0.0001, INTRINSICS)


def assert_same(a, b):
    assert (a.stamp, a.intrinsics) == (b.stamp, b.intrinsics)
    np.testing.assert_allclose(a.depth * a.scale, b.depth * b.scale, rtol=1e-6)


@pytest.mark.parametrize(
    ("frame", "encoding"), [(MILLIMETRES, "16UC1"), (METRES, "32FC1"), (TENTHS, "32FC1")]
)
def test_an_image_survives_dds(graph, frame, encoding):
    image, info = map(graph.carry, frame_to_msgs(frame, "optical"))
    assert image.encoding == encoding
    assert_same(frame_from_msgs(image, info), frame)


@pytest.mark.parametrize("frame", [MILLIMETRES, METRES])
@pytest.mark.parametrize(("padding", "order"), [(3, "<"), (64, "<"), (0, ">")])
def test_padded_rows_and_byte_order_change_nothing(frame, padding, order):
    image, info = frame_to_msgs(frame, "optical")
    rows = frame.depth.astype(frame.depth.dtype.newbyteorder(order)).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    image.data, image.step = array.array("B", rows.tobytes()), rows.shape[1]
    image.is_bigendian = int(order == ">")
    read = frame_from_msgs(image, info)
    assert read.depth.dtype == frame.depth.dtype
    assert_same(read, frame)


@pytest.mark.parametrize(
    ("message", "field", "value", "cause"),
    [
        (0, "encoding", "rgb8", "carries rgb8"),
        (0, "data", array.array("B", bytes(100)), "truncated"),
        (0, "step", 848, "truncated"),
        (1, "width", 1280, "1280x480"),
        (1, "k", np.zeros(9), "no focal length"),
    ],
)
def test_a_wrong_image_is_named(message, field, value, cause):
    messages = frame_to_msgs(MILLIMETRES, "optical")
    setattr(messages[message], field, value)
    with pytest.raises(InputError, match=cause):
        frame_from_msgs(*messages)
