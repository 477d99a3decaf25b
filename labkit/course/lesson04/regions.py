"""What the panels on the shapes of decision regions say about a region."""

from labkit.course.lesson04.cells import Cells, shape_of
from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.training.problem import notation


class RegionDemo(Experiment):
    def describe(self, values: Values, result: Cells) -> str:
        network, shape = self.results(values, result).values()
        return text("lesson04.region", network=network, shape=shape)

    def results(self, values: Values, result: Cells) -> dict[str, str]:
        pieces, convex = shape_of(result)
        if pieces == 0:
            shape = text("lesson04.empty")
        elif pieces == 1:
            shape = text("lesson04.convex" if convex else "lesson04.not_convex")
        else:
            shape = text("lesson04.pieces", n=pieces)
        layers = tuple(layer.shape[1] for layer in result.outputs)
        return {text("shared.network"): notation(layers), text("plots.regions"): shape}
