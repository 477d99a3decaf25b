"""The controls, the notices and the axes say what is so now."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib.style
import numpy as np
import pytest
from browser import until
from panels import press

import labkit as lk
from labkit.messages import speaking, text
from labkit.notebook.page import session
from labkit.notebook.panels import scheduler
from labkit.notebook.panels.canvas import DRAWING, Canvas, Frame
from labkit.notebook.panels.experiment import STEP, Experiment
from labkit.notebook.panels.panel import Panel
from labkit.notebook.views.training import TrainingView
from labkit.training.knob import Knob
from labkit.training.stop import Stop

pytestmark = pytest.mark.usefixtures("notebook")
TABLE = lk.load("table1")


class Counting(Experiment):
    """It has as many steps as its slider says. A stroke rounds `level`, and adds a dot."""

    key, title = "counting", "views.training_title"
    knobs = (
        Knob("count", "views.seeds", 5, high=100),
        Knob("level", "plots.error", 0.25, step=0.05),
        Knob("dots", "plots.sample", (), drawn=True),
        STEP,
    )
    touchable = (0,)
    while_drawing = staticmethod(lambda: None)

    def compute(self, values):
        yield values["count"]

    def last_step(self, values, result):
        return result

    def touch(self, values, stroke):
        return {"level": round(values["level"], 1), "dots": (*values["dots"], (0, 0))}

    def frame(self, figure, values, result):
        ax = figure.subplots()
        ax.set_title(text("plots.curve"))
        return ax

    def draw(self, ax, values, result):
        ax.plot(0.5, 0.5, "o")
        self.while_drawing()

    def describe(self, values, result):
        return f"Step {values['step']}"

    def results(self, values, result):
        return {"Steps": str(result)}


def counting():
    panel = Panel(Counting(), "counting").show()
    panel.wait()
    return panel


def step_shown(panel):
    panel.wait()
    return int(panel.controls.each["step"].number.value)


def test_the_step_is_right_though_a_drag_ends_while_its_last_picture_is_drawn():
    panel = counting()
    panel.controls.each["step"].handle.value = 5
    panel.wait()
    panel.experiment.while_drawing = lambda: panel.set(count=40)  # the same value once more
    panel.set(count=40)
    assert step_shown(panel) == 40
    press(panel, text("panel.back"))
    assert step_shown(panel) == 39


@pytest.mark.parametrize(("recorded", "followed"), [(5, 40), (3, 3)])
def test_a_loaded_record_follows_the_end_only_if_it_was_made_there(recorded, followed):
    panel = counting()
    panel.set(step=recorded)
    panel.record()
    press(panel, "Reset")
    press(panel, "Load")
    panel.set(count=40)
    assert step_shown(panel) == followed


@pytest.mark.parametrize(
    ("moved", "taps_count", "level"), [(0, False, 0.25), (0.05, False, 0.2), (0, True, 0.2)]
)
def test_a_click_moves_no_slider_unless_the_picture_is_for_that(moved, taps_count, level):
    panel = counting()
    panel.experiment.taps_move_sliders = taps_count
    middle, reach = panel._canvas.areas[0].corners.mean(axis=0), np.full(2, 0.01)
    panel.touch.follow(np.array([middle]), reach, begins=True, done=False)
    panel.touch.follow(np.array([middle + moved]), reach, begins=False, done=True)
    assert (panel.controls.values["level"], len(panel.controls.values["dots"])) == (level, 1)


def test_a_notice_about_the_sliders_goes_when_they_move():
    panel = counting()
    panel.record()
    panel.set(count=6)
    assert text("panel.recorded", number=1) in panel.notice.value
    press(panel, "Load")
    assert text("panel.loaded", number=1) in panel.notice.value
    panel.set(count=7)
    assert panel.notice.value == ""
    panel.controls.each["count"].number.value = "many"
    panel.record()
    assert text("panel.not_recorded", reason="") in panel.notice.value
    panel.controls.each["count"].number.value = "8"
    assert panel.notice.value == ""


def test_drawings_of_one_size_are_told_apart_by_the_record_that_first_had_them():
    panel = counting()
    for dot in (0, 1), (1, 0), (0.0, 1.0):
        panel.set(dots=[dot])
        panel.record()
    columns = [record.shown["Sample"] for record in session.logbook().records()]
    assert columns == ["1 (drawing 1)", "1 (drawing 2)", "1 (drawing 1)"]
    press(panel, "Load")
    assert text("panel.loaded", number=3) in panel.notice.value


def test_a_record_names_bundled_data_in_words_and_an_older_one_still_loads_in_full():
    panel = lk.explore(lk.load("circles"), lk.Settings(max_epochs=2), name="rings")
    panel.record()
    (record,) = session.logbook().records()
    assert record.shown["Data"] == f"{text('views.data_circles')} (200)"
    for column, is_same in ("circles (200)", True), ("spirals (200)", False):
        record.shown["Data"] = column
        assert panel._load(record) == is_same


def picture(canvas):
    return canvas.paint(lambda image: image.tobytes(), {}, 0)


def test_a_picture_is_the_same_at_each_redraw():
    canvas = Canvas(Counting())
    assert picture(canvas) == picture(canvas)


def test_a_students_style_and_the_panels_leave_each_other_alone():
    with speaking("zh"):
        plain = picture(Canvas(Counting()))
        with matplotlib.rc_context():
            matplotlib.style.use(["default", "dark_background"])
            assert picture(Canvas(Counting())) == plain
            with DRAWING:  # as the worker holds it while a cell runs
                seen = in_another_thread(lambda: matplotlib.rcParams["text.color"])
            assert seen == matplotlib.rcParams["text.color"] == "white"


def in_another_thread(work):
    with ThreadPoolExecutor() as pool:
        return pool.submit(work).result()


@pytest.fixture
def last_epoch(monkeypatch):
    """A function that gives the right end of the epochs' axis, in the picture painted last."""
    ends, paint = [], Frame.paint

    def watched(frame, draw):
        paint(frame, draw)
        ends.append(frame.figure.axes[0].get_xlim()[1])

    monkeypatch.setattr(Frame, "paint", watched)
    return lambda: ends[-1]


def test_the_axes_are_held_during_a_drag_and_fitted_when_it_ends(last_epoch, monkeypatch):
    panel = lk.explore(TABLE, lk.Settings(max_epochs=20, epsilon=0), name="first")
    panel.wait()
    before = last_epoch()
    assert 20 < before < 40
    monkeypatch.setattr(scheduler, "STILL", 60)
    panel.set(max_epochs=500)
    until(lambda: "500" in panel.status.value)
    assert last_epoch() == before
    monkeypatch.setattr(scheduler, "STILL", 0.3)
    panel.set(max_epochs=500)
    panel.wait()
    assert 500 < last_epoch() < 1000


def test_a_long_run_gets_its_axes_while_it_is_still_going(last_epoch):
    panel = lk.explore(TABLE, lk.Settings(max_epochs=20, epsilon=0, hidden=32), name="first")
    panel.wait()
    panel.set(max_epochs=1_000_000)
    until(lambda: last_epoch() > 1_000_000)
    press(panel, "Stop")
    assert panel.result.running


def test_a_run_that_ends_long_before_n_is_fitted_after_its_first_partial_picture(
    last_epoch, monkeypatch
):
    whole = TrainingView.compute

    def with_a_partial_result(self, values):
        *_, run = whole(self, values)
        yield replace(run, stop=Stop.RUNNING)
        yield run

    monkeypatch.setattr(TrainingView, "compute", with_a_partial_result)
    panel = lk.explore(TABLE, lk.Settings(max_epochs=1_000_000, epsilon=0.1), name="first")
    panel.wait()
    assert panel.result.epochs < last_epoch() < 2000
