import numpy as np
import pytest
from safetensors.numpy import save

from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_core.errors import InputError

MATRIX = np.arange(12, dtype=np.float32).reshape(3, 4)


def checkpoint(**metadata):
    return save({"w": MATRIX}, {"format_version": "1", "kind": "policy", "config": "{}"} | metadata)


def test_tensors_come_back_whatever_their_layout(tmp_path):
    tensors = {"plain": MATRIX, "turned": MATRIX.T, "strided": MATRIX[:, ::2], "one": np.array(3)}
    save_checkpoint(tmp_path / "weights", "policy", {"widths": [8, 16]}, tensors)
    config, loaded = load_checkpoint(tmp_path / "weights", "policy")
    assert config == {"widths": [8, 16]} and loaded.keys() == tensors.keys()
    for name, tensor in tensors.items():
        np.testing.assert_array_equal(loaded[name], tensor, strict=True)
    assert [path.name for path in tmp_path.iterdir()] == ["weights"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "is not a file"),
        (b"", "truncated"),
        (checkpoint()[:-4], "truncated"),
        (b"\x80\x04N.", "not in safetensors format"),
        (save({"w": MATRIX}), "another kind"),
        (checkpoint(kind="detector"), "another kind"),
        (checkpoint(format_version="2"), "upgrade gaprl"),
    ],
    ids=["missing", "empty", "cut", "pickle", "foreign", "detector", "newer"],
)
def test_a_wrong_file_is_named(tmp_path, content, words):
    if content is not None:
        (tmp_path / "weights").write_bytes(content)
    with pytest.raises(InputError, match=words):
        load_checkpoint(tmp_path / "weights", "policy")
