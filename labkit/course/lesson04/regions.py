"""What the panels on the shapes of decision regions share: the plane, and words for a region."""

from typing import Any

from matplotlib.figure import Figure

from labkit.course.lesson04.convex_pieces import WINDOW, Cells, shape_of
from labkit.course.shared.boundaries import plane_frame
from labkit.course.shared.kit import Experiment, Values, notation, readout_frame, text


def _shape(cells: Cells) -> tuple[str, int]:
    """The region's kind, as part of a key in messages.toml, and the number of its pieces."""
    pieces, convex = shape_of(cells)
    if pieces == 0:
        return "empty", pieces
    if pieces > 1:
        return "pieces", pieces
    return ("convex" if convex else "not_convex"), pieces


def headline(cells: Cells) -> str:
    """The sidebar's words for the region's shape: empty, convex, not convex or in pieces."""
    kind, pieces = _shape(cells)
    return text(f"lesson04.region_{kind}", n=pieces)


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
        network, shape = self.results(values, result).values()
        return text("lesson04.region", network=network, shape=shape)

    def results(self, values: Values, result: Cells) -> dict[str, str]:
        kind, pieces = _shape(result)
        layers = tuple(layer.shape[1] for layer in result.outputs)
        return {
            text("shared.network"): notation(layers),
            text("plots.regions"): text(f"lesson04.{kind}", n=pieces),
        }
