"""A map of the input plane for each hidden unit, coloured by that unit's output."""

import math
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
    """Set up blank axes for the maps, 1 wide, with y running downwards."""
    ax.set(xlim=(0, 1), ylim=(1.1, 0), aspect="equal", title=text("lesson04.unit_maps"))
    ax.set_axis_off()


def draw_maps(ax: Axes, run: Run) -> None:
    """Draw each hidden unit's map, layer under layer, as large as there is room for."""
    side = np.linspace(*WINDOW, SIDE)
    x1, x2 = np.meshgrid(side, -side)  # a map's pixels, row by row from the top
    layers = run.activations(np.column_stack([x1.ravel(), x2.ravel()]))[1:-1]  # the hidden ones
    if len(layers) > 1:
        columns = 4
    elif layers[0].shape[1] > 4:
        columns = 3
    else:
        columns = 2
    top = 0.0
    for outputs, name in zip(layers, NAMES, strict=False):
        top += HEADING
        plots.write(ax, [(0.01, top - 0.005)], [text(name)], size=9, centred=False)
        sheet = _sheet(outputs, columns)
        height = sheet.height / sheet.width
        ax.add_artist(_Bitmap(sheet, (0, top + height), (1, top)))
        top += height


def _sheet(outputs: Array, columns: int) -> Image.Image:
    """A layer's maps in rows, as one image with white between them.

    `outputs` has a row for each pixel of a map and a column for each unit, and runs from −1 to 1.
    """
    rows = math.ceil(outputs.shape[1] / columns)
    pitch = SIDE + GAP
    sheet = Image.new("RGBA", (columns * pitch, rows * pitch), "white")
    for unit, output in enumerate(outputs.T):
        colours = SHADES((output.reshape(SIDE, SIDE) + 1) / 2, bytes=True)
        row, column = divmod(unit, columns)
        sheet.paste(Image.fromarray(colours), (column * pitch, row * pitch))
    return sheet


class _Bitmap(Artist):
    """An image between two corners in the data. `imshow` takes several times as long to draw."""

    def __init__(self, image: Image.Image, bottom_left: Any, top_right: Any) -> None:
        super().__init__()
        self.image, self.corners = image, (bottom_left, top_right)

    def draw(self, renderer: Any) -> None:
        """Enlarge the image to fill its place on the screen, and hand it to the renderer."""
        (left, bottom), (right, top) = self.get_transform().transform(self.corners)
        size = round(right - left), round(top - bottom)
        enlarged = self.image.resize(size, Image.Resampling.NEAREST)
        renderer.draw_image(renderer.new_gc(), left, bottom, np.asarray(enlarged)[::-1])
