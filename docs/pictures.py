"""Makes the README's pictures, from a real drag in JupyterLab.

The browser needs a Chinese font on the system, such as Debian's fonts-noto-cjk.
"""

import io
import json
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from browser import Lab, chromium, expect  # noqa: E402

SWING = [*range(-48, 121, 12), *range(108, -48, -12)]  # pixels from the handle's start
WALK = [0.78 - 0.03 * abs(k) for k in range(-14, 14)]  # shares of the plane's width and height


def run(lab: Lab, notebook: str) -> None:
    page = lab.open(notebook)
    lab.run_all()
    expect(
        page.locator(".labkit-buttons button:enabled:text-matches('^(Stop|停止)$')")
    ).to_have_count(0)


def film(lab: Lab, cell: str, places: list[tuple[float, float]], file: str) -> None:
    """The mouse is down already. Each picture is that of the finished work."""
    lab.page.wait_for_timeout(1000)  # the press may change the panel's height
    frames, clip = [], lab.page.locator(f'[data-cell="{cell}"] .labkit-panel').bounding_box()
    for place in places:
        lab.page.mouse.move(*place)
        lab.page.wait_for_timeout(250)
        frame = Image.open(io.BytesIO(lab.page.screenshot(clip=clip))).convert("RGB")
        frames.append(frame.quantize(128, Image.Quantize.FASTOCTREE))
    lab.page.mouse.up()
    frames[0].save(DOCS / file, save_all=True, append_images=frames[1:], duration=160, loop=0)


def show_panel(lab: Lab, cell_id: str) -> Locator:
    """Scroll the cell's code out of sight, so that all of its panel is on the screen."""
    cell = lab.cell(cell_id)
    cell.locator(".labkit-panel").evaluate("node => node.scrollIntoView()")
    lab.page.wait_for_timeout(1000)
    return cell


def slider(lab: Lab, lang: str) -> None:
    run(lab, "08_lab_report.ipynb")
    show_panel(lab, "08-task1")
    lab.page.screenshot(path=DOCS / f"screenshot-{lang}.png")
    handle = show_panel(lab, "08-eta").locator(".labkit-knob-eta .noUi-handle")
    handle.hover()
    at = handle.bounding_box()
    lab.page.mouse.down()
    film(lab, "08-eta", [(at["x"] + 8 + by, at["y"] + 8) for by in SWING], f"drag-{lang}.gif")


def sample(lab: Lab, lang: str) -> None:
    """A new sample is put down among its own class, and dragged in among the other."""
    run(lab, "03_perceptron.ipynb")
    cell = show_panel(lab, "03-steps")
    at = cell.locator(".labkit-picture").bounding_box()
    areas = json.loads(cell.locator(".labkit-hint").get_attribute("data-areas"))
    left, top, right, bottom = areas[0]
    places = [
        (
            at["x"] + at["width"] * (left + (right - left) * (share - 0.08)),
            at["y"] + at["height"] * (bottom + (top - bottom) * (share - 0.2)),
        )
        for share in WALK
    ]
    lab.page.mouse.move(*places[0])
    lab.page.mouse.down()
    film(lab, "03-steps", places, f"touch-{lang}.gif")


with chromium() as browser:
    for lang in ("en", "zh"):
        with tempfile.TemporaryDirectory() as folder, Lab(browser, folder, lang) as lab:
            slider(lab, lang)
            sample(lab, lang)
