"""What the panels on the shapes of decision regions share: the plane, and words for a region."""

from typing import Any

from matplotlib.figure import Figure

from labkit.course.lesson04.convex_pieces import WINDOW, Cells, RegionShape, shape_of
from labkit.course.shared.boundaries import plane_frame
from labkit.course.shared.kit import Experiment, Values, notation, readout_frame, text


def _kind(shape: RegionShape) -> str:
    """The word for a region's shape that ends its keys in messages.toml."""
    if shape.pieces == 0:
        return "empty"
    if shape.pieces > 1:
        return "pieces"
    return "convex" if shape.is_convex else "not_convex"


def _shape_in_words(cells: Cells) -> str:
    """The region's shape, as a sentence or a record gives it, such as "in 3 separate pieces"."""
    shape = shape_of(cells)
    return text(f"lesson04.{_kind(shape)}", n=shape.pieces)


def _network(cells: Cells) -> str:
    """The sizes of the network's layers, such as "2-3-1"."""
    return notation(tuple(layer.shape[1] for layer in cells.outputs))


def headline(cells: Cells) -> str:
    """The sidebar's words for the region's shape: empty, convex, not convex or in pieces."""
    shape = shape_of(cells)
    return text(f"lesson04.region_{_kind(shape)}", n=shape.pieces)


class RegionDemo(Experiment):
    """An experiment that shows the region of the plane in which a threshold network fires."""

    size = (9.2, 3.6)
    touchable = (0,)

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        plane, sidebar = axes = figure.subplots(1, 2, width_ratios=(1.2, 1))
        plane_frame(plane, *WINDOW, text("lesson04.output_fires"))
        readout_frame(sidebar)
        return axes

    def describe(self, values: Values, result: Cells) -> str:
        return text("lesson04.region", network=_network(result), shape=_shape_in_words(result))

    def results(self, values: Values, result: Cells) -> dict[str, str]:
        return {
            text("shared.network"): _network(result),
            text("plots.regions"): _shape_in_words(result),
        }
