"""A map of the input plane for each hidden unit, coloured by that unit's output."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from PIL import Image

from labkit.core.neuron import Array
from labkit.course.shared.kit import COLOURS, Run, plots, text

WINDOW = (-1.3, 1.3)
MOST = 8  # units in a layer
SIDE, GAP = 48, 3  # pixels along a map, and between two
HEADING = 0.055  # the height of a layer's name, where a row of maps is 1 wide
NAMES = ("lesson04.row_first", "lesson04.row_second")
SHADES = LinearSegmentedColormap.from_list("signal", [COLOURS[6], "#f4f4f4", COLOURS[2]])


def maps_frame(ax: Axes) -> None:
    ax.set(xlim=(0, 1), ylim=(1.1, 0), aspect="equal", title=text("lesson04.unit_maps"))
    ax.set_axis_off()


def draw_maps(ax: Axes, run: Run) -> None:
    """Draw each hidden unit's map, layer under layer, as large as there is room for."""
    side = np.linspace(*WINDOW, SIDE)
    layers = run.activations(np.stack(np.meshgrid(side, -side), -1).reshape(-1, 2))[1:-1]
    if len(layers) > 1:
        columns = 4
    elif layers[0].shape[1] > 4:
        columns = 3
    else:
        columns = 2
    top = 0.0
    for outputs, name in zip(layers, NAMES, strict=False):
        top += HEADING
        plots.write(ax, [(0.01, top - 0.005)], [text(name)], 9, centred=False)
        sheet = _sheet(outputs, columns)
        height = sheet.height / sheet.width
        ax.add_artist(_Bitmap(sheet, (0, top + height), (1, top)))
        top += height


def _sheet(outputs: Array, columns: int) -> Image.Image:
    """A layer's maps in rows, as one image with white between them."""
    count = outputs.shape[1]
    tiles = SHADES((outputs.T.reshape(count, SIDE, SIDE) + 1) / 2, bytes=True)
    padding = (0, -count % columns), (0, GAP), (0, GAP), (0, 0)
    tiles = np.pad(tiles, padding, constant_values=255)
    rows = tiles.reshape(-1, columns, SIDE + GAP, SIDE + GAP, 4)
    return Image.fromarray(np.vstack([np.hstack(row) for row in rows]))


class _Bitmap(Artist):
    """An image between two corners in the data. `imshow` takes several times as long to draw."""

    def __init__(self, image: Image.Image, bottom_left: Any, top_right: Any) -> None:
        super().__init__()
        self.image, self.corners = image, (bottom_left, top_right)

    def draw(self, renderer: Any) -> None:
        (left, bottom), (right, top) = self.get_transform().transform(self.corners)
        size = round(right - left), round(top - bottom)
        enlarged = self.image.resize(size, Image.Resampling.NEAREST)
        renderer.draw_image(renderer.new_gc(), left, bottom, np.asarray(enlarged)[::-1])
