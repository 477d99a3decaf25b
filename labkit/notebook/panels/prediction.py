"""A prediction that a panel takes before it shows the trial, and that can then not be changed."""

import time
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from labkit.messages import LabError, text
from labkit.notebook.page import link, session
from labkit.notebook.page.widgets import box, button, make, reveal
from labkit.notebook.panels.controls import frozen
from labkit.notebook.panels.experiment import Values
from labkit.storage.markup import error_html, inert
from labkit.storage.record import Note

LONGEST = 100  # characters, so that it fits in the table of records


class Prediction:
    """A question, and the values of the sliders in the trial that answers it.

    For example, Prediction("How many epochs will α = 0.9 take?", alpha=0.9).
    """

    def __init__(self, question: str, /, **trial: Any) -> None:
        if not trial:
            raise LabError("panel.no_trial")
        self.question = str(question)
        self.trial = {name: frozen(value) for name, value in trial.items()}

    def is_tried_at(self, values: Values) -> bool:
        return all(values.get(name) == value for name, value in self.trial.items())


def veil_html(words: str, size: tuple[float, float]) -> str:
    """The words that stand in place of a withheld picture of that size."""
    width, height = size
    return f'<div style="aspect-ratio: {width} / {height}">{inert(words)}</div>'


class PredictionBar:
    """The question above a panel, with its box. `move` sets the panel's sliders."""

    def __init__(self, panel: str, prediction: Prediction, move: Callable[[Values], None]) -> None:
        self.panel, self.prediction, self._move = panel, prediction, move
        self._words = make(widgets.HTML)
        # Sent whole when the box is left. Key by key, the click on Try it could overtake the words.
        hint = text("panel.prediction_hint")
        self.box = make(widgets.Text, placeholder=hint, continuous_update=False)
        self._button = button(text("panel.try_it"), self.try_it, button_style="info")
        self.widget = box([self._words, self.box, self._button], "labkit-prediction")
        self._show()

    @property
    def made(self) -> str:
        """The student's prediction, or "" until they have made it."""
        note = session.state.logbook.note(self.panel, "prediction")
        return note.value if note else ""

    def withholds(self, values: Values) -> bool:
        """Whether these values are the trial, and the student has yet to predict its result."""
        return self.prediction.is_tried_at(values) and not self.made

    def made_for(self, values: Values) -> str:
        """The prediction if these values are its trial, and otherwise ""."""
        return self.made if self.prediction.is_tried_at(values) else ""

    def try_it(self) -> None:
        """Keep what is typed, unless a prediction is kept already, and go to the trial."""
        typed = " ".join(self.box.value.split())
        if not self.made:
            if not 0 < len(typed) <= LONGEST:
                self._show(text("panel.prediction_length", most=LONGEST))
                return
            session.keep(
                Note(f"prediction-{self.panel}", time.time(), self.panel, "prediction", typed)
            )
            link.save(link.sender())
        self._show()
        self._move(self.prediction.trial)

    def _show(self, refusal: str = "") -> None:
        """Show the question, with the prediction once it is made and the box until then."""
        lead = text("panel.predicted" if self.made else "panel.predict")
        words = f"<b>{inert(lead)}</b> {inert(self.prediction.question)} <b>{inert(self.made)}</b>"
        self._words.value = f"{words} {error_html(refusal)}"
        reveal(self.box, not self.made)
