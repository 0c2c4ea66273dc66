"""Pictures of grasps, over a depth image or a point cloud."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter, minimum_filter

from gaprl_core.camera import Intrinsics
from gaprl_core.grasps import Grasp, GraspSet
from gaprl_core.poses import Array, invert, make_pose, transform
from gaprl_core.profile.gripper import Gripper

# Depth keeps to cold colours and scores to the others, so that a grasp shows on any background.
_NEAR_TO_FAR = np.array([(240, 244, 246), (140, 200, 226), (72, 124, 196), (62, 44, 122)])
_LOW_TO_HIGH = np.array([(235, 40, 40), (255, 215, 0), (0, 225, 70)])
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_OVERSAMPLING = 2
_NEAREST = 0.01
"""m. Nothing closer to the camera is drawn."""
_CLOUD_PICTURE = np.array([800, 600])


def draw_grasps(
    depth_m: Array, intrinsics: Intrinsics, grasps: GraspSet, gripper: Gripper
) -> Image.Image:
    """An RGB picture, the size of `depth_m` (H, W), with `grasps` given in its optical frame.

    Near is pale, far is violet and no reading is black. Grasps go from red at score 0 through
    yellow to green at 1; the best is bold and edged in white.
    """
    picture = Image.fromarray(_shade(depth_m, intrinsics))
    layer = Image.new("RGBA", (picture.width * _OVERSAMPLING, picture.height * _OVERSAMPLING))
    pen = ImageDraw.Draw(layer)
    unit = max(_OVERSAMPLING, round(layer.width / 450))
    for rank, row in reversed(list(enumerate(np.argsort(-grasps.scores, kind="stable")))):
        strokes = outline(grasps[row], gripper)
        strokes = strokes[(strokes[..., 2] > _NEAREST).all(1)]
        pixels = (intrinsics.project(strokes) + 0.5) * _OVERSAMPLING
        colour = score_colour(grasps.scores[row])
        passes = [(2, _BLACK), (1, colour)] if rank else [(5, _BLACK), (4, _WHITE), (2, colour)]
        for thickness, ink in passes:
            radius = (thickness * unit - 1) / 2
            for start, end in pixels.tolist():
                pen.line([*start, *end], ink, thickness * unit)
                for x, y in start, end:
                    pen.ellipse((x - radius, y - radius, x + radius, y + radius), ink)
    _draw_legend(pen, grasps, unit)
    layer = layer.reduce(_OVERSAMPLING)
    picture.paste(layer, mask=layer)
    return picture


def draw_cloud_grasps(
    points: Array, grasps: GraspSet, gripper: Gripper, viewpoint: ArrayLike = (0, 0, 0)
) -> Image.Image:
    """As `draw_grasps`, for finite `points` (N, 3) in m that a sensor at `viewpoint` (3,) saw."""
    width, height = _CLOUD_PICTURE
    if not len(points):
        return draw_grasps(np.zeros((height, width)), Intrinsics(1, 1, 0, 0), grasps, gripper)
    camera_from_cloud = invert(_choose_camera(points, np.asarray(viewpoint, float)))
    points, grasps = transform(camera_from_cloud, points), grasps.transformed(camera_from_cloud)
    points = points[points[:, 2] > _NEAREST]
    outlines = [outline(grasps[row], gripper).reshape(-1, 3) for row in range(len(grasps))]
    intrinsics = _frame(points, np.concatenate([np.empty((0, 3)), *outlines]))
    return draw_grasps(_splat(points, intrinsics), intrinsics, grasps, gripper)


def score_colour(score: float) -> tuple[int, ...]:
    """Red, green and blue, each to 255."""
    return tuple(_ramp(_LOW_TO_HIGH, score).tolist())


def _ramp(colours: Array, fraction: ArrayLike) -> Array:
    """Colours (..., 3) at fractions (...) of the way along `colours` (K, 3)."""
    stops = np.linspace(0, 1, len(colours))
    channels = [np.interp(np.asarray(fraction, float), stops, channel) for channel in colours.T]
    return np.stack(channels, -1).astype(np.uint8)


def _shade(depth_m: Array, intrinsics: Intrinsics) -> Array:
    """Colours (H, W, 3) of a depth image, darker on slopes and edges to bring out shapes."""
    valid = np.isfinite(depth_m) & (depth_m > 0)
    if not valid.any():
        return np.zeros((*depth_m.shape, 3), np.uint8)
    level = np.log(np.where(valid, depth_m, 1).astype(float))
    # Equalising stops a far background from taking all the colours.
    fractions = np.linspace(0.02, 0.98, 9)
    colours = _ramp(_NEAR_TO_FAR, np.interp(level, np.quantile(level[valid], fractions), fractions))
    weight = np.maximum(gaussian_filter(valid.astype(float), 1.2), 1e-9)
    smooth = gaussian_filter(level, 1.2) / weight
    down, right = (np.diff(smooth, axis=a, prepend=smooth.take([0], a)) for a in (0, 1))
    facing = 1 / np.sqrt(1 + (right * intrinsics.fx) ** 2 + (down * intrinsics.fy) ** 2)
    return np.asarray(colours * (valid * (0.45 + 0.55 * facing**0.5))[..., None], np.uint8)


def outline(grasp: Grasp, gripper: Gripper) -> Array:
    """The ends (S, 2, 3), in m, of strokes that draw the pads, fingers, palm and wrist."""
    gap, side, tip = grasp.width / 2, gripper.finger_width / 2, gripper.pad_length / 2
    palm = -gripper.palm_depth
    pad = [(gap, -side, -tip), (gap, side, -tip), (gap, side, tip), (gap, -side, tip)]
    half = np.array(
        [
            *zip(pad, pad[1:] + pad[:1], strict=True),
            ((gap, 0, -tip), (gap, 0, palm)),
            ((gap, 0, palm), (0, 0, palm)),
        ]
    )
    wrist = [((0, 0, palm), (0, 0, palm - tip))]
    return transform(grasp.pose, np.concatenate([half, half * (-1, 1, 1), wrist]))


def _draw_legend(pen: ImageDraw.ImageDraw, grasps: GraspSet, unit: int) -> None:
    font = ImageFont.load_default(max(7 * unit, 10 * _OVERSAMPLING))
    parts: list[tuple[str, tuple[int, ...]]] = [("no grasps", _WHITE)]
    if len(grasps):
        parts = [(f"best {grasps.scores.max():.2f} of {len(grasps)}    score", _WHITE)]
        parts += [(f" {s:g}", score_colour(s)) for s in (0, 0.5, 1)]
    margin = left = 2.0 * unit
    _, _, right, bottom = pen.textbbox((margin, margin), "".join(text for text, _ in parts), font)
    pen.rectangle((0, 0, right + margin, bottom + margin), (0, 0, 0, 200))
    for text, ink in parts:
        pen.text((left, margin), text, ink, font)
        left += pen.textlength(text, font)


def _choose_camera(points: Array, viewpoint: Array) -> Array:
    """`cloud_from_camera` (4, 4): the sensor's view, or one from above if it has no clear view."""
    centre = np.median(points, axis=0)
    ahead, rays = centre - viewpoint, points - viewpoint
    distance = np.linalg.norm(ahead)
    in_view = rays @ ahead > 0.5 * distance * np.linalg.norm(rays, axis=1)
    if distance > 0.1 and in_view.mean() > 0.9 and abs(ahead[2]) > 0.5 * distance:
        # A frame that looks along +z is an optical one, with y down. Along -z, y is up.
        eye, down = viewpoint, np.array([0, np.sign(ahead[2]), 0])
    else:
        radius = max(np.quantile(np.linalg.norm(points - centre, axis=1), 0.95), 0.1)
        eye, down = centre + radius * np.array([-2.4, -1.4, 1.9]), np.array([0, 0, -1])
    z = (centre - eye) / np.linalg.norm(centre - eye)
    x = np.cross(down, z) / np.linalg.norm(np.cross(down, z))
    return make_pose(eye, np.column_stack([x, np.cross(z, x), z]))


def _frame(points: Array, outlines: Array) -> Intrinsics:
    """Intrinsics whose picture holds nearly all `points` (N, 3) and all `outlines` (M, 3)."""
    project = Intrinsics(1, 1, 0, 0).project
    bulk = np.quantile(project(points), (0.005, 0.995), axis=0)
    shown = np.concatenate([bulk, project(outlines[outlines[:, 2] > _NEAREST])])
    low, high = shown.min(0), shown.max(0)
    focal = 0.88 * (_CLOUD_PICTURE / np.maximum(high - low, 0.05)).min()
    return Intrinsics(focal, focal, *(_CLOUD_PICTURE - focal * (low + high)) / 2)


def _splat(points: Array, intrinsics: Intrinsics) -> Array:
    """A depth image (H, W) in m, with `points` (N, 3) drawn large enough to close up."""
    pixels = intrinsics.project(points).round()
    inside = ((pixels >= 0) & (pixels < _CLOUD_PICTURE)).all(1)
    columns, rows = pixels[inside].astype(int).T
    depth = np.full(_CLOUD_PICTURE[::-1], np.inf)
    np.minimum.at(depth, (rows, columns), points[inside, 2])
    covered = np.isfinite(minimum_filter(depth, 15)).sum()
    spacing = np.sqrt(covered / max(np.isfinite(depth).sum(), 1))
    return np.asarray(minimum_filter(depth, round(2 * spacing) + 1))
