"""A panel's picture and the words under it, redrawn as the work goes on."""

import re
import time
from typing import NamedTuple

import ipywidgets as widgets

from labkit.messages import LabError, said, text
from labkit.notebook.page.widgets import make, set_class
from labkit.notebook.panels.canvas import blank_picture, for_screen
from labkit.notebook.panels.experiment import Values
from labkit.notebook.panels.job import Job
from labkit.notebook.panels.prediction import veil_html
from labkit.notebook.panels.stage import Stage
from labkit.notebook.panels.strokes import hint_html
from labkit.storage.markup import error_html, inert

REDRAW_SECONDS = 0.12  # between pictures of a growing result
UNSEEN_REDRAW_SECONDS = 2  # the same, while no tab has the panel on screen
HELD = object()  # in place of a picture's scales, while it keeps those that it had


class PictureState(NamedTuple):
    """All that the picture depends on."""

    values: Values
    job: Job
    slices: int
    stopped: bool
    scales: object  # those that it was fitted to, or HELD


class Drawn(NamedTuple):
    """All that the picture and the words under it depend on."""

    picture: PictureState
    done: bool
    refusal: LabError | None


class LivePicture:
    """The widgets that show a job's result, and a note of what they show at present.

    Only the worker thread draws. Other threads may read the attributes, and call `show_failure`.
    """

    def __init__(self) -> None:
        self.image = make(widgets.Image, "labkit-picture", format="url")
        self.status = make(widgets.HTML, "labkit-status")
        self.veil = make(widgets.HTML, "labkit-veil")  # words in place of the picture
        self.hint = make(widgets.HTML)
        self.error = ""  # what is wrong, in words for the student
        self.failure: Exception | None = None
        self.drawn: Drawn | None = None
        self._drawn_at = 0.0
        self._fitted_job: Job | None = None  # the last one to which the scales were fitted

    def shows(self, values: Values) -> bool:
        """Whether the present picture was drawn for these values."""
        return self.drawn is not None and self.drawn.picture.values == values

    def forget(self) -> None:
        """Have the next `follow` draw everything afresh."""
        self.drawn = None

    def show_failure(self, failure: Exception) -> None:
        self.failure = failure
        self.error = said(failure, "panel.failed")
        self.status.value = error_html(self.error)

    def withhold(self, reason: str, size: tuple[float, float]) -> None:
        """Hide the picture, and show the reason in its place."""
        set_class(self.image, "labkit-withheld", True)
        self.veil.value = veil_html(reason, size)
        self.forget()
        self.status.value = ""
        if not self.image.value:  # a blank one takes the room that the real one will need
            self.image.value = blank_picture(size)

    def unveil(self) -> None:
        """Undo `withhold`."""
        set_class(self.image, "labkit-withheld", False)
        self.veil.value = ""

    def follow(
        self, stage: Stage, job: Job, values: Values, dragging: bool, on_screen: bool
    ) -> None:
        """Bring the picture and the words up to date with the job, unless it is too soon."""
        refusal = stage.controls.refusal
        hold_scales = dragging or (job.working and job is self._fitted_job)
        scales = stage.experiment.scales(job.settled(values), job.result)
        if hold_scales and scales is not None:
            scales = HELD
        picture = PictureState(values, job, job.slices, job.stopped, scales)
        wanted = Drawn(picture, job.done, refusal)

        if self.drawn == wanted:
            # `fit_steps` did nothing if a move came during the drawing, even one to equal values.
            _fit_steps(stage, job, values)
            return
        pause = REDRAW_SECONDS if on_screen else UNSEEN_REDRAW_SECONDS
        if job.working and self.shows(values) and time.monotonic() < self._drawn_at + pause:
            return
        self._paint(stage, picture, hold_scales)
        self._write(stage, job, values, refusal)
        self.drawn = wanted
        self._drawn_at = time.monotonic()

    def _paint(self, stage: Stage, picture: PictureState, hold_scales: bool) -> None:
        """Paint the picture, unless it is the one that is shown already."""
        job = picture.job
        if self.drawn is None or self.drawn.picture != picture:
            values = job.settled(picture.values)
            self.image.value = stage.canvas.paint(
                for_screen, values, job.result, stopped=job.stopped, hold_scales=hold_scales
            )
        if self.drawn is None or not hold_scales:
            self._fitted_job = job

    def _write(self, stage: Stage, job: Job, values: Values, refusal: LabError | None) -> None:
        """Update what stands around the picture: the step's slider, the hint and the status."""
        # In a drag, nobody could read the figures of an unfinished result.
        is_fleeting = job.working and self.drawn is not None and not self.shows(values)
        if not is_fleeting:
            _fit_steps(stage, job, values)
        hint = stage.experiment.hint
        self.hint.value = hint_html(hint, stage.canvas.areas) if hint else ""
        self.error = str(refusal or "")
        self.failure = None
        if is_fleeting:
            words = inert(text("panel.working"))
        else:
            words = _status_html(job, job.settled(values))
        self.status.value = error_html(self.error) or words


def _fit_steps(stage: Stage, job: Job, values: Values) -> None:
    """Give the step's slider, if there is one, the range of this job's result."""
    if "step" in values:
        stage.controls.fit_steps(values, job.settled(values)["step"], job.last_step)


def _status_html(job: Job, values: Values) -> str:
    """The words under the picture: any formulas with their numbers, then the description."""
    if job.stopped:
        return f"<b>{inert(job.words(values))}</b> {inert(text('panel.how_to_finish'))}"
    lines = [inert(line) for line in job.experiment.working(values, job.result)]
    formulas = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", "<br>".join(lines))
    description = inert(job.words(values))
    if formulas:
        return f'<div class="labkit-working">{formulas}</div>{description}'
    return description
