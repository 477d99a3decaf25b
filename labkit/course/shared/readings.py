"""Several results beside a picture, each in large type under its name."""

from typing import NamedTuple

from matplotlib.axes import Axes

from labkit.course.shared.kit import INK, plots

POINTS_PER_INCH = 72
LINE_HEIGHT = 1.3  # as a multiple of the type's size
GAP = 18  # points between two readings


class Reading(NamedTuple):
    name: str
    value: str
    colour: str = INK  # the colour of this reading's curve in the picture
    remark: str = ""


def write_readings(ax: Axes, *readings: Reading) -> None:
    """Write up to three readings from the top down, in axes set up by `plots.readout_frame`."""
    point = ax.figure.dpi / POINTS_PER_INCH / ax.bbox.height  # as a share of the axes' height
    height = 1.0
    for reading in readings:
        lines = [(reading.name, 11, INK), (reading.value, 22, reading.colour)]
        if reading.remark:
            lines.append((reading.remark, 11, reading.colour))
        for words, size, colour in lines:
            height -= LINE_HEIGHT * size * point
            plots.write(ax, [(0.06, height)], [words], size, colour, centred=False)
        height -= GAP * point
