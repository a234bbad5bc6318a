import math

import numpy as np
import pygame
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rfcontrol.collision import Box, Circle, Mask, Polygon, overlaps

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]
STAR = [(math.cos(i * math.tau * 2 / 5), math.sin(i * math.tau * 2 / 5)) for i in range(5)]

# Quarters are exact in floating point, and so coarse that many shapes exactly touch.
places = st.integers(0, 20).map(lambda n: n / 4)
lengths = st.integers(1, 12).map(lambda n: n / 4)


@st.composite
def polygons(draw):
    hull = shapely.MultiPoint(draw(st.lists(st.tuples(places, places), min_size=3))).convex_hull
    assume(hull.area > 0)
    return Polygon(list(hull.exterior.coords)[:: draw(st.sampled_from([1, -1]))])


rows = st.lists(st.booleans(), min_size=4, max_size=4)
SHAPES = {
    "circle": st.builds(Circle, places, places, lengths),
    "box": st.builds(Box, places, places, lengths, lengths),
    "polygon": polygons(),
    "mask": st.builds(Mask, st.lists(rows, min_size=1, max_size=3), places, places),
}


def in_shapely(shape):
    """A geometry, and how far the shape reaches beyond it."""
    if isinstance(shape, Circle):
        return shapely.Point(shape.x, shape.y), shape.radius
    if isinstance(shape, Box):
        return shapely.box(shape.x, shape.y, shape.x + shape.width, shape.y + shape.height), 0
    if isinstance(shape, Polygon):
        return shapely.Polygon(shape.points), 0
    y, x = (np.argwhere(shape.pixels) + np.array([shape.y, shape.x])).T
    return shapely.union_all(shapely.box(x, y, x + 1, y + 1)), 0


@pytest.mark.slow
@pytest.mark.parametrize(("one", "other"), [(a, b) for a in SHAPES for b in SHAPES if a <= b])
@settings(max_examples=200)
@given(data=st.data())
def test_every_pairing_agrees_with_shapely(one, other, data):
    a, b = data.draw(SHAPES[one]), data.draw(SHAPES[other])
    (core_a, reach_a), (core_b, reach_b) = in_shapely(a), in_shapely(b)
    if reach_a or reach_b:
        gap = core_a.distance(core_b) - reach_a - reach_b
        meet, share_area = gap < 1e-12, gap < -1e-12
    else:
        meet = core_a.intersects(core_b)
        share_area = meet and not core_a.touches(core_b)
    assert overlaps(a, b) is overlaps(b, a) is bool(share_area)
    assert overlaps(a, b, touching=True) is overlaps(b, a, touching=True) is bool(meet)


def test_radii_30_and_10_do_not_overlap_50_apart():
    assert not overlaps(Circle(0, 0, 30), Circle(50, 0, 10), touching=True)
    assert overlaps(Circle(0, 0, 30), Circle(39, 0, 10))


def of_each_kind(x):
    square = Polygon([(px + x, py) for px, py in SQUARE])
    return [Circle(x + 2, 2, 2), Box(x, 0, 4, 4), square, Mask(np.ones((4, 4)), x, 0)]


@pytest.mark.parametrize("a", of_each_kind(0))
@pytest.mark.parametrize("b", of_each_kind(4))
def test_shapes_that_exactly_touch_overlap_only_if_asked(a, b):
    assert not overlaps(a, b)
    assert overlaps(a, b, touching=True)


@pytest.mark.parametrize("shape", of_each_kind(0))
def test_a_shape_deep_inside_another_overlaps_it(shape):
    huge = Circle(0, 0, 1e9), Box(-1e9, -1e9, 2e9, 2e9), Polygon([(-99, -99), (99, -99), (0, 99)])
    assert all(overlaps(shape, around) for around in huge)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([], "at least 3"),
        ([(0, 0), (1, 1), (1, 1), (0, 0)], "at least 3"),
        ([(0, 0), (1, 1), (3, 3)], "one line"),
        ([(0, 0), (4, 0), (4, 4), (2, 1), (0, 4)], r"concave at \(2, 1\)"),
        ([(0, 0), (4, 4), (4, 0), (0, 4)], "not convex"),
        ([(0, 0), (4, 0), (2, 0), (4, 0), (4, 4)], "concave|not convex"),
        (STAR, "edges cross"),
        (SQUARE * 2, "edges cross"),
        ([(0, 0), (1, math.nan), (1, 0)], r"points\[1\] must be finite"),
        ([(0, 0), (1,), (1, 0)], "rows of equal length"),
    ],
)
def test_a_polygon_that_is_not_convex_is_refused(points, message, direction):
    with pytest.raises(ValueError, match=message):
        Polygon(points[::direction])


@given(st.floats(0, math.tau))
def test_rounding_does_not_make_a_polygon_concave(angle):
    turned = np.array([0, 1, 2.1, 3, 3 + 3j, 3j]) * np.exp(1j * angle) + 100
    closed_ring = np.exp(1j * (angle + np.linspace(0, math.tau, 50))) + 100
    for ring in (turned, closed_ring):
        assert overlaps(Polygon(np.column_stack([ring.real, ring.imag])), Circle(100, 0, 0.1))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Circle(0, 0, -1), "radius must be above 0, not -1"),
        (lambda: Circle(math.nan, 0, 1), "x must be finite, not nan"),
        (lambda: Circle(0, "1", 1), "y must be a number"),
        (lambda: Circle(0, 0, 1e200), "radius is too large"),
        (lambda: Box(0, 0, 1, 0), "height must be above 0"),
        (lambda: Mask([1, 0]), "rows of alpha"),
        (lambda: Mask(np.ones((2, 2, 3))), "rows of alpha"),
        (lambda: Mask([[math.nan]]), "finite"),
        (lambda: Mask([[1]]).at(0, math.inf), "y must be finite"),
        (lambda: Mask.from_image(__file__), "cannot read the image"),
        (lambda: Mask.from_image("missing.png"), "cannot read the image missing.png"),
        (lambda: Mask.from_image(7), "must be a path"),
        (lambda: overlaps(Circle(0, 0, 1), (0, 0)), "not tuple"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("offset", [0.25, -0.25, 0.75])
def test_solid_masks_offset_by_part_of_a_pixel_hit(offset):
    pixel = Mask([[True]])
    assert overlaps(pixel, pixel.at(offset, offset))
    assert (pixel.x, pixel.y) == (0, 0)


def test_any_alpha_above_0_is_solid(tmp_path):
    image = pygame.Surface((3, 2), pygame.SRCALPHA)
    image.set_at((2, 0), (0, 0, 0, 100))
    image.set_at((0, 1), (9, 9, 9, 1))
    image.set_at((1, 1), (255, 255, 255, 0))
    pygame.image.save(image, path := tmp_path / "sprite.png")
    rgba = np.frombuffer(pygame.image.tobytes(image, "RGBA"), np.uint8).reshape(2, 3, 4)
    for mask in (*map(Mask.from_image, (image, path, str(path))), Mask(rgba)):
        assert mask.pixels.tolist() == [[False, False, True], [True, False, False]]
    assert overlaps(Mask.from_image(path, 10, 20), Circle(12.5, 20.5, 0.1))


@pytest.mark.parametrize("depth", [8, 24])
def test_an_image_without_alpha_is_solid_but_for_its_colour_key(depth):
    image = pygame.Surface((2, 1), depth=depth)
    image.set_at((1, 0), "white")
    assert Mask.from_image(image).pixels.tolist() == [[True, True]]
    image.set_colorkey("white")
    assert Mask.from_image(image).pixels.tolist() == [[True, False]]
