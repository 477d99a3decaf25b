"""Draws an experiment quickly: its frame once, and only the moving parts after that."""

import base64
import io
from collections import deque
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from PIL import Image

from labkit.files import FONT_FAMILY, font_file
from labkit.messages import language, text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.strokes import Area
from labkit.notebook.panels.style_lock import StyleLock

T = TypeVar("T")

DPI = 150  # sharp on the 125% and 150% screens of most laptops
FRAMES_KEPT = 3

INK, GREY, FAINT = "#222222", "#777777", "#e6e6e6"
# Okabe and Ito's palette for colour-blind readers, with three more for ten classes.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#56b4e9", "#6a3d9a", "#8c564b", "#999933", "#444444",
)  # fmt: skip
STYLE: Any = {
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
DRAWING = StyleLock(STYLE)  # matplotlib draws on one thread at a time


@cache
def use_style() -> None:
    """Set matplotlib's defaults, so that a student's own plots can show Chinese too."""
    font_manager.fontManager.addfont(font_file())
    matplotlib.rcParams.update(STYLE)


@cache
def _renderer(width: int, height: int, dpi: float) -> RendererAgg:
    return RendererAgg(width, height, dpi)


class _SharingCanvas(FigureCanvasAgg):
    """Draws into the pixels that all figures of its size share, which saves 3 MB a figure."""

    def get_renderer(self) -> RendererAgg:
        self.renderer = _renderer(*self.get_width_height(), self.figure.dpi)
        return self.renderer


def new_figure(size: tuple[float, float]) -> Figure:
    """A blank figure of that size in inches, in labkit's style and unknown to pyplot.

    Hold DRAWING from when it is drawn until its pixels are encoded, as other figures share them.
    """
    use_style()
    figure = Figure(size, DPI, facecolor="white", layout="constrained")
    _SharingCanvas(figure)
    return figure


def pixels(figure: Any) -> Image.Image:
    """The figure's pixels as an image. It is not a copy, so it changes at the next drawing."""
    size, buffer = figure.canvas.get_width_height(), figure.canvas.buffer_rgba()
    return Image.frombuffer("RGBX", size, buffer, "raw", "RGBX", 0, 1)


def for_screen(image: Image.Image) -> bytes:
    """The image as a JPEG in a data URL, for a panel's live picture.

    JPEG takes a fifth of the time of the quickest PNG. A URL spares the browser the making of a
    blob, which goes through another of its processes.
    """
    file = io.BytesIO()
    image.save(file, "jpeg", quality=85)
    return b"data:image/jpeg;base64," + base64.b64encode(file.getvalue())


def blank_picture(size: tuple[float, float]) -> bytes:
    width, height = size
    return for_screen(Image.new("RGB", (round(DPI * width), round(DPI * height)), "white"))


def for_keeping(image: Image.Image) -> str:
    """A PNG with a palette, in base64: a third of the size of one without."""
    file = io.BytesIO()
    indexed = image.convert("RGB").quantize(192)
    # The palette averages white with the edges of lines, which would print as a grey box.
    indexed.putpalette([255 if part > 252 else part for part in indexed.getpalette() or []])
    indexed.save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def keep_text_plain(artist: Any) -> None:
    """A `$` in the name of a column or a class starts no formula."""
    for label in artist.findobj(Text):
        label.set_parse_math(False)


def _stamp(figure: Figure) -> Text:
    """The label across the picture of work that was stopped."""
    border = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": COLOURS[1], "alpha": 0.9}
    looks: Any = {"size": 13, "color": COLOURS[1], "ha": "center", "va": "center", "bbox": border}
    return Text(0.5, 0.5, text("panel.stamp"), figure=figure, transform=figure.transFigure, **looks)


def _add_for_one_picture(
    moving: list[Artist], ax: Axes, artist: Artist, autolim: bool = False
) -> Artist:
    """Attach an artist to the axes, and list it in `moving` to be drawn in this picture only.

    This replaces `Axes.add_artist` and its like, which spend a quarter of a picture's time on the
    axes' limits and on working out again where to clip.
    """
    artist.set_figure(ax.figure)
    artist.axes = ax
    artist.clipbox = ax.bbox
    if not artist.is_transform_set():
        artist.set_transform(ax.transData)
    moving.append(artist)
    return artist


class Frame:
    """A figure with what stays already drawn."""

    def __init__(self, experiment: Experiment, values: Values, result: Any) -> None:
        figure: Any = new_figure(experiment.size)
        self.figure, self.axes = figure, experiment.frame(figure, values, result)
        self._moving: list[Artist] = []
        for ax in figure.axes:  # finding a place for each title takes a sixth of a figure's time
            ax.set_title(ax.get_title(), y=1)
        keep_text_plain(figure)
        figure.canvas.draw()
        self._background = figure.canvas.copy_from_bbox(figure.bbox)
        for ax in figure.axes:
            ax.set_autoscale_on(False)
            add = partial(_add_for_one_picture, self._moving, ax)
            ax.add_artist = ax.add_line = ax.add_collection = add
        self._still = self._artists()

    def _artists(self) -> dict[Artist, None]:
        """All that the axes now hold, as an ordered set."""
        return dict.fromkeys(artist for ax in self.figure.axes for artist in ax.get_children())

    def paint(self, draw: Callable[[Any], None]) -> None:
        """Restore the still parts, and draw over them what `draw` adds, for this picture only."""
        self.figure.canvas.restore_region(self._background)
        self._moving.clear()
        for ax in self.figure.axes:  # or a line with no colour of its own gets a new one each time
            ax.set_prop_cycle(None)
        try:
            draw(self.axes)
        finally:
            added = [artist for artist in self._artists() if artist not in self._still]
            for artist in added:
                keep_text_plain(artist)
            for artist in sorted(self._moving + added, key=lambda artist: artist.zorder):
                artist.draw(self.figure.canvas.renderer)
            for artist in added:
                artist.remove()


# A frame takes about 5 MB. It lives while a panel shows it, or while it is among the last few used.
_frames: WeakValueDictionary[Hashable, Frame] = WeakValueDictionary()
_recent: deque[Frame] = deque(maxlen=FRAMES_KEPT)


class Canvas:
    """Paints an experiment's pictures, and reuses a frame for as long as it fits."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self._subject = experiment, experiment.subject()
        self.areas: list[Area] = []  # of the last picture
        self._latest: tuple[Hashable, Frame] | None = None  # the last picture's layout and frame

    def paint(
        self,
        encode: Callable[[Image.Image], T],
        values: Values,
        result: Any,
        stopped: bool = False,
        hold_scales: bool = False,
    ) -> T:
        """Draw the result, and return the picture as `encode` gives it.

        With `hold_scales`, the axes keep the last picture's limits if its layout still holds.
        """
        experiment = self.experiment
        layout = self._subject, experiment.layout(values, result), language()
        with DRAWING:
            latest_layout, frame = self._latest or (None, None)
            if not (frame and hold_scales and layout == latest_layout):
                key = layout, experiment.scales(values, result)
                frame = _frames[key] = _frames.get(key) or Frame(experiment, values, result)
            self._latest = layout, frame
            if frame not in _recent:
                _recent.append(frame)
            frame.paint(lambda axes: experiment.draw(axes, values, result))
            if stopped:
                frame.figure.draw_artist(_stamp(frame.figure))
            self.areas = [Area.of(frame.figure.axes[i], i) for i in experiment.touchable]
            return encode(pixels(frame.figure))
