"""The presses of a panel's Record button, each of which waits for its job to end."""

from collections import deque
from typing import NamedTuple

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels import recording
from labkit.notebook.panels.canvas import Canvas
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.job import Job
from labkit.notebook.panels.prediction import PredictionBar
from labkit.notebook.panels.record_bar import RecordBar
from labkit.notebook.panels.stage import Stage
from labkit.storage.markup import inert


class Request(NamedTuple):
    """A press of Record, which waits for its job to end."""

    job: Job
    values: Values
    student: str  # the number on the cover
    tab: str  # the tab that is to save
    files_left: int  # the session's count at the press


class RecordQueue:
    """Makes a panel's records in the order in which Record was pressed.

    The thread that takes the click calls `note_press`, and any thread may read `records_due`.
    The rest is for the worker thread alone.
    """

    def __init__(
        self, panel: str, appendix: bool, bar: RecordBar, prediction_bar: PredictionBar | None
    ) -> None:
        self._panel = panel
        self._appendix = appendix
        self._bar = bar
        self._prediction_bar = prediction_bar
        self._requests: deque[Request] = deque()
        # Two counters in place of one, so that each is changed by one thread only.
        self._presses = 0
        self._answers = 0

    def note_press(self) -> None:
        """Count a press at once, before the worker comes to `add` it, and tell the student."""
        self._presses += 1
        self._bar.notice.value = inert(text("panel.recording"))

    @property
    def records_due(self) -> bool:
        """Whether some press has not yet led to a record, a refusal or a failure."""
        return self._presses > self._answers

    @property
    def jobs(self) -> list[Job]:
        """The jobs for which records are waiting."""
        return [request.job for request in self._requests]

    def add(self, job: Job, values: Values, student: str, tab: str) -> None:
        """Queue a record of these values, to be made when the job has ended."""
        self._requests.append(Request(job, values, student, tab, session.state.files_left))

    def clear_notice(self) -> None:
        self._bar.notice.value = ""

    def advance(self, stage: Stage) -> None:
        """Do a slice of the oldest request's job, and make its record if the job has ended.

        The job is finished even if the sliders have moved on, or the cell was re-run.
        """
        if not self._requests:
            return
        request = self._requests.popleft()
        still_waiting = False
        try:
            request.job.advance()
            still_waiting = request.job.working
            if still_waiting:
                self._requests.appendleft(request)
            else:
                self._record(request, stage)
        finally:
            if not still_waiting:
                self._answers += 1

    def _record(self, request: Request, stage: Stage) -> None:
        """Make the request's record, and tell the student what came of it."""
        job, values = request.job, request.values
        session.logbook()  # which notices if another file has taken this one's place
        is_same_file = request.files_left == session.state.files_left
        canvas = stage.canvas if job.experiment is stage.experiment else Canvas(job.experiment)
        made = recording.record(
            self._panel,
            job,
            values,
            canvas,
            request.student,
            preset=_preset_giving(values, job.experiment, stage.controls.defaults),
            appendix=self._appendix,
            keep=session.keep if is_same_file else session.keep_aside,
            predicted=self._prediction_bar.made_for(values) if self._prediction_bar else "",
        )
        if made:
            news = "panel.recorded_stopped" if made.stopped else "panel.recorded"
            self._bar.changed(text(news, number=made.name), request.tab)
        else:
            self._bar.refuse(text("panel.no_result"))


def _preset_giving(values: Values, experiment: Experiment, defaults: Values) -> str:
    """The key of the experiment's preset that gives exactly these values, or "" if none does."""
    for label, changes in experiment.presets.items():
        if {**defaults, **changes} == values:
            return label
    return ""
