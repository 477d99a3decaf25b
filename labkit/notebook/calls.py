"""What a notebook's cells call to put something on the page."""

from collections.abc import Callable, Sequence
from itertools import count
from types import ModuleType
from typing import Any

from IPython.display import display

from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.notebook.page import link, session
from labkit.notebook.page.widgets import frame
from labkit.notebook.panels.canvas import DRAWING, for_keeping, new_figure, pixels
from labkit.notebook.panels.experiment import Experiment
from labkit.notebook.panels.panel import Panel
from labkit.notebook.panels.prediction import Prediction
from labkit.notebook.panels.record_list import RecordList
from labkit.notebook.views.modes import ModesView
from labkit.notebook.views.spread import SpreadView
from labkit.notebook.views.sweep import SweepView
from labkit.notebook.views.training import TrainingView, chosen_knobs
from labkit.storage.exhibits import APPENDIX
from labkit.storage.ipynb import dig
from labkit.storage.markup import caption_html
from labkit.training.presets import PRESETS
from labkit.training.settings import DEFAULTS, Settings, check_settings

_unnamed = count(1)


def explore(
    data: Dataset,
    settings: Settings = DEFAULTS,
    knobs: Sequence[str] | None = None,
    name: str = "",
    presets: Sequence[str] = (),
    appendix: bool = False,
    *,
    seeds: int = 0,
    predict: Prediction | None = None,
) -> Panel:
    """A panel that trains one network. `knobs` names the settings that get a slider.

    Records belong to the panel's `name`. Seed 0 stands for the student's own first seed. With
    `seeds`, the picture is the run's learning curve over those of so many other seeds.
    """
    check_names(presets, list(PRESETS))
    chosen = {f"presets.{preset}": PRESETS[preset] for preset in presets}

    def make() -> Experiment:
        if seeds:
            return SpreadView(data, _own(settings), chosen_knobs(knobs), chosen, seeds)
        return TrainingView(data, _own(settings), knobs, chosen)

    return show_panel(make, name, appendix, predict)


def explore_sweep(
    data: Dataset,
    settings: Settings = DEFAULTS,
    seeds: int = 20,
    knobs: Sequence[str] = (),
    name: str = "",
    **factor: Any,
) -> Panel:
    """A panel that trains with each value of one setting, such as alpha=[0, 0.5, 0.9]."""
    if len(factor) != 1:
        raise LabError("panel.one_factor", count=len(factor))
    return show_panel(lambda: SweepView(data, _own(settings), knobs, seeds, **factor), name)


def explore_modes(
    data: Dataset,
    settings: Settings = DEFAULTS,
    knobs: Sequence[str] = ("eta", "alpha", "max_epochs", "epsilon", "seed", "reduce"),
    name: str = "",
) -> Panel:
    """A panel that trains per sample and in batch, from the same initial weights."""
    return show_panel(lambda: ModesView(data, _own(settings), knobs), name)


def show_diagram(module: ModuleType) -> None:
    """A still picture, from a module that has SIZE, CAPTION and draw(figure)."""
    with DRAWING:
        figure = new_figure(module.SIZE)
        module.draw(figure)
        figure.canvas.draw()
        png = for_keeping(pixels(figure))
    caption, size = text(module.CAPTION), {"width": round(100 * module.SIZE[0])}
    display(
        {"image/png": png}, raw=True, metadata={"image/png": size, "labkit": {"caption": caption}}
    )
    on_screen = {"labkit": {"screen_only": True}}
    display({"text/html": caption_html(caption)}, raw=True, metadata=on_screen)


def final_weights() -> None:
    """Show the weights of each panel made with `appendix=True`.

    They are from its latest record that meets the requirement, or else its latest finished one.
    """
    weights = RecordList(APPENDIX)
    weights.display(frame(weights.widget))


def _own(settings: Settings) -> Settings:
    """The settings, with the student's own first seed in place of seed 0."""
    seed = check_settings(settings).seed or session.student_seed()
    return settings.replace(seed=seed)


def show_panel(
    make: Callable[[], Experiment],
    name: str,
    appendix: bool = False,
    predict: Prediction | None = None,
) -> Panel:
    """Show a panel for the experiment that `make` gives. Without a name, it takes its cell's id."""
    cell = dig(link.request(), "metadata", "cellId", kind=str)
    name = str(name) or cell or f"panel-{next(_unnamed)}"
    return Panel(make(), name, appendix, make, predict).show()


def check_names(names: Sequence[str], known: list[str]) -> None:
    """Raise a LabError for the first of the names that is not a known one."""
    for name in names:
        if name not in known:
            raise LabError("panel.unknown_name", name=name, known=", ".join(known))
