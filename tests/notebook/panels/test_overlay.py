"""The picture of a panel's recorded curves together."""

import base64
import io

import pytest
from PIL import Image

import labkit as lk
from labkit.notebook.page import session
from labkit.notebook.panels import plots

pytestmark = pytest.mark.usefixtures("notebook")


@pytest.fixture
def goals(monkeypatch):
    """Each ε that an overlay marks, with the lower end of its axis."""
    marked, goal_line = {}, plots.goal_line

    def noting(ax, epsilon):
        if len(ax.figure.axes) == 1:  # the live picture has more
            marked[epsilon] = ax.get_ylim()[0]
        goal_line(ax, epsilon)

    monkeypatch.setattr(plots, "goal_line", noting)
    return marked


def record(panel, *moves):
    for values in moves:
        panel.set(**values)
        panel.record()
    panel.wait()


def test_an_overlay_marks_each_records_goal_and_its_axis_ends_just_below(goals):
    panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=30), name="first")
    record(panel, {"epsilon": 0.1}, {"epsilon": 0.01}, {"epsilon": 0})
    assert goals == {0.1: pytest.approx(0.003), 0.01: pytest.approx(0.003)}


def test_a_kept_picture_has_the_white_of_the_page():
    panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=30), name="first")
    record(panel, {"eta": 0.1}, {"eta": 1})
    logbook = session.logbook()
    for entry in [*logbook.records(), logbook.note("first", "overlay")]:
        picture = Image.open(io.BytesIO(base64.b64decode(entry.figure))).convert("RGB")
        assert picture.getpixel((0, 0)) == (255, 255, 255)
