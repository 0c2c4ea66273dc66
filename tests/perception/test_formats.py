import os
import struct
import zlib

import numpy as np
import pytest
import tifffile
import trimesh
from PIL import Image
from pypcd4 import Encoding, PointCloud

from gaprl_core.errors import InputError
from gaprl_perception.formats import MAX_BYTES, read_file

DEPTH = np.random.default_rng(0).integers(300, 40000, (24, 32)).astype(np.uint16)
FLOATS = DEPTH.astype(np.float32)
POINTS = np.random.default_rng(1).integers(-99, 99, (60, 3)).astype(np.float32) / 256
COLOUR = np.dstack([DEPTH.astype(np.uint8)] * 3)


def pillow(values, **options):
    return lambda path: Image.fromarray(values).save(path, **options)


def tiff(values, **options):
    return lambda path: tifffile.imwrite(path, values, **options)


def npy(values):
    return lambda path: np.save(path, values)


def pcd(encoding):
    intensity_first = np.column_stack([np.ones(len(POINTS)), POINTS])
    cloud = PointCloud.from_points(intensity_first, ("i", "x", "y", "z"), [np.float32] * 4)
    return lambda path: cloud.save(path, encoding)


def ply(encoding):
    return lambda path: trimesh.PointCloud(POINTS, COLOUR.reshape(-1, 3)[:60]).export(
        path, encoding=encoding
    )


def raw(content):
    return lambda path: path.write_bytes(content)


IMAGES = {
    "plain.png": pillow(DEPTH),
    "upper.PNG": pillow(DEPTH),
    "integer.tif": pillow(DEPTH),
    "float.tiff": pillow(FLOATS),
    "lzw.tif": pillow(FLOATS, compression="tiff_lzw"),
    "packbits.tif": pillow(FLOATS, compression="packbits"),
    "double.tif": tiff(DEPTH.astype(float), compression="zlib"),
    "big_endian.tif": tiff(FLOATS, byteorder=">"),
    "plain.npy": npy(DEPTH),
    "fortran.npy": npy(np.asfortranarray(FLOATS)),
    "channel.npy": npy(FLOATS[..., None].astype(">f8")),
}
CLOUDS = {
    "points.npy": npy(POINTS),
    "organised.npy": npy(POINTS.reshape(6, 10, 3)),
    "ascii.pcd": pcd(Encoding.ASCII),
    "binary.pcd": pcd(Encoding.BINARY),
    "compressed.pcd": pcd(Encoding.BINARY_COMPRESSED),
    "ascii.ply": ply("ascii"),
    "binary.ply": ply("binary"),
    "pcl.ply": raw(
        b"ply\nformat binary_little_endian 1.0\nelement vertex 60\nproperty float x\n"
        b"property float y\nproperty float z\nelement face 0\nelement camera 1\n"
        b"property float view_px\nend_header\n" + POINTS.tobytes() + bytes(4)
    ),
}


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_file(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and "\n" not in message
    return message.removeprefix(str(path))


@pytest.mark.parametrize("name", IMAGES | CLOUDS)
def test_every_format_gives_back_what_was_saved(name, tmp_path):
    (IMAGES | CLOUDS)[name](tmp_path / name)
    values, viewpoint = read_file(tmp_path / name)
    np.testing.assert_array_equal(values, DEPTH if name in IMAGES else POINTS)
    assert (viewpoint is None) == (name in IMAGES)


@pytest.mark.parametrize("name", IMAGES | CLOUDS)
def test_a_file_cut_anywhere_is_refused_in_one_line(name, tmp_path, capfd):
    path = tmp_path / name
    (IMAGES | CLOUDS)[name](path)
    whole = path.read_bytes()
    for length in np.linspace(1, 0.9 * len(whole), 25).astype(int):
        path.write_bytes(whole[:length])
        assert "truncated" in refusal(path), length
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["ascii.pcd", "ascii.ply"])
@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b"\n", b" \n"), (b" ", b"\t")])
def test_text_clouds_may_be_spaced_differently(name, old, new, tmp_path):
    path = tmp_path / name
    CLOUDS[name](path)
    path.write_bytes(path.read_bytes().replace(old, new))
    np.testing.assert_array_equal(read_file(path).values, POINTS)


def test_a_pcd_gives_its_viewpoint(tmp_path):
    path = tmp_path / "cloud.pcd"
    path.write_text(
        "FIELDS normal x y z\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 3 1 1 1\nWIDTH 1\nHEIGHT 1\n"
        "VIEWPOINT 1 -2 3e-1 1 0 0 0\nPOINTS 1\nDATA ascii\n0 0 1 4 5 6\n"
    )
    values, viewpoint = read_file(path)
    assert (values.tolist(), viewpoint.tolist()) == ([[4, 5, 6]], [1, -2, 0.3])


def test_a_pcd_may_leave_out_its_counts(tmp_path):
    path = tmp_path / "cloud.pcd"
    path.write_text("FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 1\nPOINTS 1\nDATA ascii\n4 5 6")
    assert read_file(path).values.tolist() == [[4, 5, 6]]


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk))


def npy_header(path):
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**9, 3)}
        np.lib.format.write_array_header_1_0(file, header)


def sparse(path):
    path.touch()
    os.truncate(path, MAX_BYTES + 1)


PCD_HEADER = b"FIELDS %s\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH %d\nPOINTS %d\nDATA ascii\n"
REFUSED = {
    "missing.png": (lambda path: None, "No such file"),
    "folder.png": (lambda path: path.mkdir(), "is a folder"),
    "empty.png": (raw(b""), "is empty"),
    "photo.jpg": (pillow(COLOUR), "unknown extension"),
    "renamed.png": (pillow(COLOUR, format="JPEG"), "not in PNG format"),
    "colour.png": (pillow(COLOUR), "colour"),
    "colour.tif": (pillow(COLOUR), "colour"),
    "colour.npy": (npy(COLOUR), "colour"),
    "float_colour.npy": (npy(COLOUR / 255), "colour"),
    "grey.png": (pillow(COLOUR[..., 0]), "8-bit"),
    "grey.tif": (pillow(COLOUR[..., 0]), "8-bit"),
    "grey.npy": (npy(COLOUR[..., 0]), "8-bit"),
    "stack.tif": (tiff(np.stack([FLOATS] * 5)), "shape (5, 24, 32)"),
    "table.npy": (npy(np.ones((500, 6))), "shape (500, 6)"),
    "scalar.npy": (npy(1.0), "shape ()"),
    "pickled.npy": (npy(np.array([{"depth": DEPTH}])), "holds object values"),
    "fields.pcd": (raw(PCD_HEADER % (b"r g b", 1, 1) + b"1 2 3\n"), "no x, y and z"),
    # These hold no data, so only a check of the header can name their size.
    "huge.png": (raw(png_header(50000, 50000) + b"\0\0\0\0IDAT"), "over the limit"),
    "huge.npy": (npy_header, "over the limit"),
    "huge.pcd": (raw(PCD_HEADER % (b"x y z", 10**9, 10**9)), "over the limit"),
    "huge.ply": (raw(b"ply\nelement vertex 1000000000\nend_header\n"), "over the limit"),
    "huge.tif": (sparse, "over the limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name, tmp_path):
    write, cause = REFUSED[name]
    write(tmp_path / name)
    assert cause in refusal(tmp_path / name)
