"""Draws an experiment quickly: its frame once, and only the moving parts after that."""

import base64
import io
import threading
from collections.abc import Hashable
from functools import cache, partial
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from PIL import Image

from labkit.files import FONT_FAMILY, font_file
from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.strokes import Area

DPI = 150  # sharp on the 125% and 150% screens of most laptops
FRAMES_KEPT = 3
DRAWING = threading.RLock()  # matplotlib draws on one thread at a time

INK, GREY, FAINT = "#222222", "#777777", "#e6e6e6"
# Okabe and Ito's palette for colour-blind readers, with three more for ten classes.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#56b4e9", "#6a3d9a", "#8c564b", "#999933", "#444444",
)  # fmt: skip


@cache
def use_style() -> None:
    """Set matplotlib's defaults, so that a student's own plots can show Chinese too."""
    font_manager.fontManager.addfont(font_file())
    matplotlib.rcParams.update(
        {
            "font.family": [FONT_FAMILY, "DejaVu Sans"],  # DejaVu has ŷ, ₁ and ✓
            "font.size": 9,
            "axes.titlesize": 9.5,
            "axes.labelpad": 2,
            "xtick.labelsize": 8,
            "ytick.labelsize": 8,
            "legend.fontsize": 8,
            "legend.frameon": False,
            "axes.edgecolor": GREY,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=COLOURS),
            "grid.color": FAINT,
        }
    )


def new_figure(size: tuple[float, float]) -> Figure:
    use_style()
    figure = Figure(size, DPI, facecolor="white", layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def pixels(figure: Any) -> Image.Image:
    return Image.frombuffer("RGBA", figure.canvas.get_width_height(), figure.canvas.buffer_rgba())


def for_screen(image: Image.Image) -> bytes:
    """JPEG takes a fifth of the time of the quickest PNG."""
    file = io.BytesIO()
    image.save(file, "jpeg", quality=90)
    return file.getvalue()


def for_keeping(image: Image.Image) -> str:
    """A PNG with a palette, in base64: a third of the size of one without."""
    file = io.BytesIO()
    image.convert("RGB").quantize(192).save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def keep_text_plain(artist: Any) -> None:
    """A `$` in the name of a column or a class starts no formula."""
    for label in artist.findobj(Text):
        label.set_parse_math(False)


def _stamp(figure: Figure) -> Text:
    border = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": COLOURS[1], "alpha": 0.9}
    looks: Any = {"size": 13, "color": COLOURS[1], "ha": "center", "va": "center", "bbox": border}
    return Text(0.5, 0.5, text("panel.stamp"), figure=figure, transform=figure.transFigure, **looks)


def _add_for_one_picture(
    moving: list[Artist], ax: Axes, artist: Artist, autolim: bool = False
) -> Artist:
    """In place of the axes' own way, which spends a quarter of a picture's time on their limits
    and on working out again where to clip."""
    artist.set_figure(ax.figure)
    artist.axes = ax
    artist.set_clip_box(ax.bbox)
    if not artist.is_transform_set():
        artist.set_transform(ax.transData)
    moving.append(artist)
    return artist


class Canvas:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.areas: list[Area] = []  # of the last picture
        self._moving: list[Artist] = []
        self._frames: dict[Hashable, tuple[Any, Any, Any]] = {}

    def paint(self, values: Values, result: Any, stopped: bool = False) -> Image.Image:
        with DRAWING:
            figure, axes, background = self._frame(values, result)
            figure.canvas.restore_region(background)
            self._moving.clear()
            still = {artist for ax in figure.axes for artist in ax.get_children()}
            try:
                self.experiment.draw(axes, values, result)
            finally:
                added = [a for ax in figure.axes for a in ax.get_children() if a not in still]
                for artist in sorted(self._moving + added, key=lambda artist: artist.zorder):
                    keep_text_plain(artist)
                    figure.draw_artist(artist)
                for artist in added:
                    artist.remove()
            if stopped:
                figure.draw_artist(_stamp(figure))
            self.areas = [Area.of(figure.axes[i], i) for i in self.experiment.touchable]
            return pixels(figure).convert("RGB")

    def _frame(self, values: Values, result: Any) -> tuple[Any, Any, Any]:
        key = self.experiment.layout(values, result)
        if key not in self._frames:
            figure: Any = new_figure(self.experiment.size)
            axes = self.experiment.frame(figure, values, result)
            keep_text_plain(figure)
            figure.canvas.draw()
            for ax in figure.axes:
                ax.set_autoscale_on(False)
                ax.add_line = ax.add_collection = partial(_add_for_one_picture, self._moving, ax)
            if len(self._frames) >= FRAMES_KEPT:
                del self._frames[next(iter(self._frames))]
            self._frames[key] = figure, axes, figure.canvas.copy_from_bbox(figure.bbox)
        return self._frames[key]
