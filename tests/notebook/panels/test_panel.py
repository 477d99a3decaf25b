import gc
import re
import tracemalloc

import ipywidgets as widgets
import numpy as np
import pytest
from browser import until
from panels import press, restart, save
from PIL.Image import Image
from wording import saying

import labkit as lk
from labkit.course import catalogue
from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels import canvas, plots
from labkit.notebook.panels.job import Job
from labkit.notebook.views.training import TrainingView
from labkit.storage.student import seed_of

pytestmark = pytest.mark.usefixtures("notebook")
SHORT = lk.Settings(max_epochs=50)
ENDLESS = lk.Settings(max_epochs=1_000_000, epsilon=0, hidden=32)


def explore(settings=SHORT, data="table1", **options):
    return lk.explore(lk.load(data), settings, name="first", **options)


def test_the_latest_value_wins():
    panel = explore()
    for place in range(60):
        panel.controls.each["alpha"].handle.value = place
    expected = lk.train(lk.load("table1"), SHORT.replace(alpha=0.59))
    np.testing.assert_array_equal(panel.result.errors, expected.errors)
    panel.wait()
    assert f"{expected.error:.3g}" in panel.status.value


def test_a_move_cancels_the_worst_run_and_stop_keeps_what_it_has():
    panel = explore(ENDLESS, "digits")
    panel.set(max_epochs=2)
    assert panel.result.epochs == 2
    press(panel, "Reset", wait=False)
    until(lambda: re.search("Training: epoch [1-9]", panel.status.value))
    press(panel, "Stop")
    assert 0 < panel.result.epochs < ENDLESS.max_epochs
    panel.record()
    assert f"epoch {panel.result.epochs:,} " in session.logbook().records()[0].description


def test_a_record_in_waiting_is_not_changed_by_a_later_move():
    panel = explore(ENDLESS.replace(max_epochs=30_000))
    press(panel, "Record", wait=False)
    panel.set(max_epochs=3)
    panel.wait()
    assert [record.runs[0]["epochs"] for record in session.logbook().records()] == [30_000]


@pytest.mark.parametrize(
    "given",
    [{"eta": 0.033}, {"eta": 50}, {"alpha": 0.995}, {"init": (-30, 0.25)}, {"max_epochs": 7}],
    ids=str,
)
def test_a_value_off_the_slider_is_shown_and_used_as_given(given):
    panel = explore(SHORT.replace(**given))
    ((name, value),) = given.items()
    assert getattr(panel.result.settings, name) == value
    shown = panel.controls.each[name].number.value
    assert [float(end) for end in shown.split(",")] == list(np.ravel(value))


def test_each_student_has_their_own_seed_even_with_no_slider_for_it(notebook):
    lk.setup(name="Student A", number="0001", notebook=str(notebook))
    assert explore(knobs=["eta"]).result.settings.seed == seed_of("0001") != seed_of("0002")
    assert explore(SHORT.replace(seed=7)).result.settings.seed == 7


@pytest.mark.parametrize("knobs", [["eta"], ["eta", "seed"]])
def test_a_panel_follows_a_cover_that_is_filled_in_later_and_keeps_its_sliders(notebook, knobs):
    panel = explore(knobs=knobs)
    panel.set(eta=0.37)
    assert panel.result.settings.seed == 0
    lk.setup(name="Student A", number="0001", notebook=str(notebook))
    panel.record()
    (record,) = session.logbook().records()
    assert (record.student, record.settings.seed) == ("0001", seed_of("0001"))
    assert record.settings.eta == 0.37


@pytest.mark.parametrize("name", ["perceptron_steps", "hidden_views"])
def test_an_empty_drawing_gives_no_record(notebook, name):
    panel = lk.demo(name)
    press(panel, "Blank page")
    panel.record()
    assert session.logbook().records() == [] and not panel.records_due
    assert text("panel.no_result") in panel.notice.value


def test_load_puts_a_record_back_into_the_sliders():
    panel = explore()
    panel.set(eta=0.5, init=(0, 1), mode="batch", seed=1234)
    panel.record()
    recorded = panel.result.settings
    press(panel, "Reset")
    assert panel.result.settings == SHORT
    press(panel, "Load")
    assert panel.result.settings == recorded
    assert panel.controls.each["seed"].number.value == "1234"


def test_sliders_survive_a_restart_but_do_not_hide_an_edit_of_the_cell(notebook):
    panel = explore()
    panel.set(eta=0.5, alpha=0.2)
    panel.wait()
    restart(notebook)
    settings = explore(SHORT.replace(eta=2)).result.settings
    assert (settings.eta, settings.alpha) == (2, 0.2)


def test_an_error_in_a_callback_shows_in_the_panel_until_it_is_mended(monkeypatch):
    panel = explore()
    panel.set(alpha=1.2)
    panel.wait()
    assert "1.2" in panel.status.value and "labkit-error" in panel.status.value
    with monkeypatch.context() as patch:
        patch.setattr(TrainingView, "draw", lambda *_: {}["<b>"])
        press(panel, "Reset")
    assert "KeyError(&#x27;&lt;b&gt;&#x27;)" in panel.status.value
    press(panel, "Reset")
    assert "labkit-error" not in panel.status.value


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: explore(knobs=["speed"]), "speed"),
        (lambda: explore(presets=["boom"]), "boom"),
        (lambda: explore().set(speed=1), "speed"),
        (lambda: lk.demo("nothing"), "nothing"),
        (lambda: lk.explore("table1"), "table1"),
        (lambda: lk.explore_sweep(lk.load("table1")), saying("panel.one_factor", count=0)),
        (lambda: lk.setup(lang="fr"), "fr"),
        (lambda: lk.setup(nmae="A"), "nmae"),
    ],
)
def test_bad_input_is_named(call, named):
    with pytest.raises(lk.LabError, match=named):
        call()


@pytest.mark.slow
def test_200_moves_and_20_reruns_grow_neither_the_file_nor_the_widgets(notebook):
    def measure(panel):
        panel.set(alpha=0.5)
        panel.wait()
        save(notebook)
        gc.collect()
        live = sum(w.comm is not None for w in gc.get_objects() if isinstance(w, widgets.Widget))
        return notebook.stat().st_size, live

    panel = explore()
    panel.record()
    size, live = measure(panel)
    for move in range(200):
        panel.controls.each["alpha"].handle.value = move % 90
        assert panel.result.settings.alpha == move % 90 / 100
    for rerun in range(20):
        panel = explore()
        panel.set(eta=11 + rerun)
        panel.set(eta=0.1)
    size_after, live_after = measure(panel)
    assert live_after == live
    assert size_after <= size + 3  # the digits of one time stamp


def test_panels_that_share_a_frame_draw_as_they_would_alone():
    table = lk.load("table1")
    renamed = lk.Dataset(table.X, table.y, classes="abc")
    cases = [
        (table, SHORT),
        (table, SHORT.replace(eta=2)),
        (renamed, SHORT),
        (table.only(0, 1), SHORT),
    ]

    def picture(data, settings, name):
        panel = lk.explore(data, settings, name=name)
        panel.wait()
        return panel.picture.value

    together = [picture(*case, f"p{k}") for k, case in enumerate(cases)]
    for case, expected in zip(cases, together, strict=True):
        canvas._frames.clear()
        assert picture(*case, "alone") == expected
    assert len(set(map(bytes, together))) == len(cases)


def test_panels_that_draw_in_turns_leave_nothing_in_each_others_pictures():
    one, other = lk.explore(lk.load("table1"), SHORT, name="one"), explore(data="iris")
    assert one.experiment.size == other.experiment.size

    def picture(panel):
        panel.wait()
        return panel._canvas.paint(Image.tobytes, panel.controls.values, panel.result)

    first, between = picture(one), picture(other)
    assert picture(one) == first != between
    assert picture(other) == between


def test_beyond_the_frames_on_show_only_a_few_are_kept_for_all_panels_together():
    canvas._frames.clear()
    names = "table1", "iris", "wine"
    panels = [lk.explore(lk.load(name), SHORT, name=name) for name in names]
    frames_made = set()
    for panel in panels:
        for epochs in 5, 50, 500:  # each needs another axis
            panel.set(max_epochs=epochs, epsilon=0)
            panel.wait()
            frames_made.update(canvas._frames)
    gc.collect()
    assert len(frames_made) >= 9
    assert len(canvas._frames) <= len(panels) + canvas.FRAMES_KEPT


def test_the_readouts_of_a_long_drag_are_not_all_kept():
    ax = canvas.new_figure((2, 2)).subplots()
    tracemalloc.start()
    for move in range(1000):
        plots.write(ax, [(0, 0)], [f"E = {move / 1000:.4f} after {move} epochs"])
        ax.get_children()[0].remove()
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 6_000_000


def test_a_slow_result_in_one_piece_is_described_with_its_first_picture():
    demo = catalogue.panels()["hebb_memory"]()
    job = Job(demo, {knob.name: knob.default for knob in demo.knobs})
    job.advance(0)
    assert job.done
