"""The picture of the decisions, read from its pixels."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import labkit as lk
from labkit.messages import text
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import FAINT, new_figure, pixels
from labkit.notebook.views.decision_picture import OutputPicture
from labkit.notebook.views.plane import Plane

TABLE, BRIEF = lk.load("table1"), lk.Settings(max_epochs=5)
CASES = {
    "three classes": (TABLE, BRIEF),
    "tanh": (TABLE, BRIEF.replace(output_activation="tanh")),
    "far outputs": (TABLE, BRIEF.replace(output_activation="linear", init=(-5, 5), eta=1e-6)),
    "two outputs": (TABLE.only(0, 1), BRIEF),
    "one output": (TABLE.only(0, 1), BRIEF.replace(single_output=True, output_activation="tanh")),
    "digits": (lk.load("digits"), BRIEF.replace(max_epochs=1)),
}


@pytest.mark.parametrize(("data", "settings"), CASES.values(), ids=CASES)
def test_each_sample_lies_on_the_colour_of_its_decision_and_wrong_ones_have_rings(data, settings):
    run, figure, plane = lk.train(data, settings), new_figure((6, 6)), Plane(data)
    plane.frame(ax := figure.subplots(), settings)
    figure.canvas.draw()
    ground = np.asarray(pixels(figure).convert("RGB"))[::-1] / 255
    plane.draw(ax, run)
    *classes, rings = (line.get_xydata() for line in ax.lines)
    decided, checked = run.predict(data.X), 0
    assert len(rings) == run.wrong > 0
    for k, places in enumerate(classes):
        spots = ax.transData.transform(places).astype(int)
        for (x, y), given in zip(spots, decided[data.y == k], strict=True):
            if np.ptp(ground[y - 1 : y + 2, x - 1 : x + 2], axis=(0, 1)).any():
                continue  # on a border's line
            grey = to_rgb("white" if given == k else FAINT)
            colour = plots.tint(plots.colour(given)) if len(classes) <= 3 else grey
            assert ground[y, x] == pytest.approx(colour, abs=0.01)
            checked += 1
    assert checked > 0.8 * len(data)


def test_samples_on_one_spot_are_drawn_apart_but_near_it():
    picture, ax = OutputPicture(TABLE.classes, BRIEF), new_figure((3, 3)).subplots()
    picture.frame(ax)
    ax.figure.canvas.draw()
    outputs, y = np.eye(3)[[1] * 12], np.ones(12, int)
    picture.draw(ax, outputs, y)
    (dots,) = ax.lines
    on_screen = ax.transData.transform(dots.get_xydata()) @ (1, 1j)
    gaps = np.abs(np.subtract.outer(on_screen, on_screen))[np.triu_indices(12, 1)]
    assert gaps.min() > dots.get_markersize() * ax.figure.dpi / 72
    assert np.abs(dots.get_xydata() - picture.places(outputs, y)).max() < 0.3


def test_two_features_keep_their_regions():
    data, ax = lk.load("xor"), new_figure((3, 3)).subplots()
    Plane(data).frame(ax)
    assert ax.get_title() == text("plots.regions")
