"""Against matplotlib's own collections, pixel by pixel."""

import numpy as np
import pytest
from matplotlib.collections import CircleCollection, LineCollection, PolyCollection
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from labkit.notebook.panels.canvas import new_figure, pixels, use_style
from labkit.notebook.panels.plots import _outline
from labkit.notebook.panels.shapes import Shapes

RNG = np.random.default_rng(0)
TRIANGLES = RNG.uniform(-0.3, 1.3, (5, 3, 2))  # some reach beyond the axes
COLOURS, SIZES = RNG.random((5, 3)), RNG.uniform(2, 9, 5)
PLACES = RNG.random((5, 2))
PAIRS = {
    "polygons": (
        lambda: Shapes(TRIANGLES, COLOURS, alpha=0.5),
        lambda ax: PolyCollection(TRIANGLES, facecolors=COLOURS, alpha=0.5, lw=0),
    ),
    "lines": (
        lambda: Shapes(TRIANGLES[:, :2], (), COLOURS, SIZES),
        lambda ax: LineCollection(TRIANGLES[:, :2], colors=COLOURS, linewidths=SIZES),
    ),
    "discs": (
        lambda: Shapes([Path.unit_circle()], COLOURS, "k", 1).at(PLACES, SIZES),
        lambda ax: CircleCollection(
            np.pi * SIZES**2, offsets=PLACES, offset_transform=ax.transData, fc=COLOURS, ec="k"
        ),
    ),
}


def drawn(add):
    ax = new_figure((2, 2)).subplots()
    ax.set(xlim=(0, 1), ylim=(0, 1))
    add(ax)
    ax.figure.canvas.draw()
    return np.asarray(pixels(ax.figure), int)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS.values(), ids=PAIRS)
def test_shapes_look_like_collections(ours, theirs):
    picture = drawn(ours().onto)
    assert np.abs(picture - drawn(lambda ax: ax.add_collection(theirs(ax), False))).max() <= 2
    assert np.any(picture != drawn(lambda ax: None))


def test_a_shape_with_no_places_is_not_drawn():
    nowhere = Shapes([Path.unit_circle()], "k").at([], 500)
    assert np.array_equal(drawn(lambda ax: nowhere.onto(ax, clip=False)), drawn(lambda ax: None))


@pytest.mark.parametrize("label", ["E = 0.00989", "30 个样本错 12 个", "$5 or $6", "1 2", "w₁"])
def test_a_label_put_together_from_pieces_has_the_outline_of_the_whole(label):
    use_style()
    whole = TextPath((0, 3), label.replace("$", r"\$"), size=10)
    is_point = whole.codes != whole.CLOSEPOLY
    pieced = _outline(label, centred=False)
    np.testing.assert_allclose(pieced.vertices[is_point], whole.vertices[is_point], atol=0.3)
