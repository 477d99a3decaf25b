"""Drags and strokes under `labkit start`, in the dark theme, at a zoom of 175%."""

import base64
import io
import json
import re
import zipfile

import numpy as np
import pytest
from browser import Lab, expect
from desk import Desk
from PIL import Image
from pypdf import PdfReader

import labkit as lk
from labkit.storage import journal

pytestmark = pytest.mark.slow
PULL = 40  # CSS pixels to the left, from the middle of the axes


def painted_to(values):
    return min(pixel % 10 for pixel, _ in values["painted"]) + 1


# The axes' left and right limits, where the values say that the stroke ended, and how exactly.
PANELS = {
    "neuron_line": (-6, 6, lambda values: values["theta"] - 1, 0.06),  # since w₁ = θ = 1
    "hebb_memory": (0, 10, painted_to, 0.9),
    "perceptron_steps": (-0.9, 1.9, lambda values: values["samples"][-1][0], 0.02),
    "hidden_views": (-1.3, 1.3, lambda values: values["samples"][-1][0], 0.14),
    "error_surface": (-24, 24, lambda values: values["theta1"], 0.5),
    "overfitting": (-4.6, 4.6, lambda values: values["outlier"][0][0], 0.06),
    "digits": (0, 1, lambda values: values["pen"][0][-1][0], 0.02),
}


@pytest.fixture(scope="module")
def desk(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("work"), "en") as lab:
        cells = {name: f'lk.demo("{name}")' for name in PANELS}
        desk = Desk(lab, "08_lab_report.ipynb", **cells)
        desk.open(run=False, has_touch=True, device_scale_factor=1.75)
        lab.page.set_viewport_size({"width": 1097, "height": 617})  # of 1920 × 1080
        dark = "{theme: 'JupyterLab Dark'}"
        lab.notebook(f"await jupyterapp.commands.execute('apputils:change-theme', {dark})")
        expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        lab.ready()
        desk.run()
        yield desk
        assert not lab.outside and not lab.errors


def areas_of(cell):
    """The edges of each of the picture's axes that takes strokes, as shares of its size."""
    hint = cell.locator(".labkit-hint")
    expect(hint).to_have_attribute("data-areas", re.compile(r"\d"))
    return json.loads(hint.get_attribute("data-areas"))


def pull(page, cell, pointer):
    """The share of the axes' width that was crossed."""
    picture = cell.locator(".labkit-picture")
    picture.evaluate("node => node.scrollIntoView({block: 'center'})")
    picture.hover()
    ((left, top, right, bottom),) = areas_of(cell)
    at = picture.bounding_box()
    x = at["x"] + at["width"] * (left + right) / 2
    y = at["y"] + at["height"] * (top + bottom) / 2
    if pointer == "mouse":
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x - PULL, y, steps=5)
        page.mouse.up()
    elif pointer == "finger":
        device = page.context.new_cdp_session(page)
        for kind, by in (("Start", [0]), ("Move", [PULL / 2]), ("Move", [PULL]), ("End", [])):
            points = [{"x": x - each, "y": y} for each in by]
            device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    else:
        picture.focus()
        for key in ("Space", "Shift+ArrowLeft", "Shift+ArrowLeft", "Space"):
            page.keyboard.press(key)
    return PULL / (at["width"] * (right - left))


def start_afresh(desk, name):
    desk.press("Reset", name)
    if name in ("perceptron_steps", "hidden_views"):
        desk.press("Blank page", name)
        # Samples of one class alone give nothing to record, so put the other in a corner.
        cell = desk.lab.cell(name)
        pen, picture = cell.locator(".labkit-knob-pen select"), cell.locator(".labkit-picture")
        pen.select_option(index=1)
        ((_, top, right, _),) = areas_of(cell)
        at = picture.bounding_box()
        picture.click(position={"x": at["width"] * right - 12, "y": at["height"] * top + 12})
        pen.select_option(index=0)


def pixels(encoded):
    return np.asarray(Image.open(io.BytesIO(encoded)).convert("L"), int)


def shows(cell, record):
    """Whether the picture on screen is the record's, but for the noise of JPEG."""
    seen = cell.locator(".labkit-picture").get_attribute("src").partition(",")[2]
    seen, kept = (pixels(base64.b64decode(each)) for each in (seen, record.figure))
    return np.abs(seen - kept).max() < 70


def test_after_a_quick_drag_the_picture_is_the_last_values_and_the_kernel_never_looked_busy(desk):
    desk.lab.ready()
    desk.lab.notebook(
        "window.said = []; nb.sessionContext.statusChanged.connect((_, s) => said.push(s))"
    )
    for by in (30, -60, 25, 20, -12):
        desk.lab.drag(desk.panel, "eta", by)
    record = desk.recorded(lambda: desk.press("Record"))
    box = desk.number("eta")
    desk.lab.until(lambda: float(box.input_value()) == record.values["eta"], "the recorded η")
    desk.lab.until(lambda: shows(desk.panel, record), "the last value's picture")
    assert "busy" not in desk.lab.page.evaluate("said")


def test_the_page_tells_the_kernel_which_panels_are_on_screen(desk):
    desk.lab.notebook(
        """nb.sessionContext.session.kernel.anyMessage.connect((_, {msg: {content: {data}}}) => {
            if (data?.kind === 'watching') window.watched = data.panels })"""
    )
    numbers = {}
    for name in ("digits", "neuron_line"):
        cell = desk.lab.cell(name)
        cell.locator(".labkit-picture").hover()
        classes = cell.locator(".labkit-panel").get_attribute("class")
        numbers[name] = int(re.search(r"labkit-id-(\d+)", classes)[1])
        desk.lab.page.wait_for_function(f"window.watched?.includes({numbers[name]})")
    assert numbers["digits"] not in desk.lab.page.evaluate("watched")


@pytest.mark.parametrize("pointer", ["mouse", "finger", "keys"])
@pytest.mark.parametrize("name", PANELS)
def test_a_stroke_ends_under_the_pointer_and_what_is_seen_is_recorded(desk, name, pointer):
    left, right, end, within = PANELS[name]
    start_afresh(desk, name)
    cell = desk.lab.cell(name)
    share = pull(desk.lab.page, cell, pointer)
    record = desk.recorded(lambda: desk.press("Record", name), name)
    assert end(record.values) == pytest.approx(left + (right - left) * (0.5 - share), abs=within)
    desk.lab.until(lambda: shows(cell, record), "the record's picture")
    assert not desk.lab.scrollbars()


def moved_controls(desk, name):
    """The names of the panel's controls that the journal holds as away from their defaults."""
    _, logbook = journal.read_with(desk.path)
    note = logbook.note(name, "sliders")
    return set(note.value) if note else set()


def test_a_drawing_outlives_reset_and_a_restart_and_is_in_the_report(desk):
    name = "overfitting"
    start_afresh(desk, name)
    pull(desk.lab.page, desk.lab.cell(name), "mouse")
    record = desk.recorded(lambda: desk.press("Record", name), name)
    desk.lab.until(lambda: shows(desk.lab.cell(name), record), "the record's picture")
    desk.press("Reset", name)
    desk.lab.until(lambda: not shows(desk.lab.cell(name), record), "Reset")
    desk.press("Undo", name)
    desk.lab.until(lambda: shows(desk.lab.cell(name), record), "Undo")
    desk.lab.until(lambda: "outlier" in moved_controls(desk, name), "the drawing in the journal")
    desk.lab.restart()
    desk.run()
    desk.lab.until(lambda: shows(desk.lab.cell(name), record), "the drawing after a restart")

    desk.hand_in(packed := "0001-Student A.zip")
    with zipfile.ZipFile(desk.path.with_name(packed)) as archive:
        pages = PdfReader(io.BytesIO(archive.read("08_lab_report.pdf"))).pages
    printed = [pixels(image.data) for page in pages for image in page.images]
    latest = {record.panel: record for record in lk.records(desk.path)}
    for record in latest.values():
        kept = pixels(base64.b64decode(record.figure))
        assert any(np.array_equal(kept, each) for each in printed), record.panel
