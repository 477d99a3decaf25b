"""What a panel does in each of its turns on the worker thread, always with the latest values."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from labkit.messages import text
from labkit.notebook.page.widgets import button, reveal
from labkit.notebook.panels import recording
from labkit.notebook.panels.controls import Controls
from labkit.notebook.panels.experiment import Values
from labkit.notebook.panels.job import Job
from labkit.notebook.panels.live_picture import LivePicture
from labkit.notebook.panels.record_bar import Chore
from labkit.notebook.panels.record_queue import RecordQueue
from labkit.notebook.panels.stage import Stage
from labkit.notebook.panels.worker import WORKER
from labkit.training.progress import SLICE_SECONDS

# Seconds after a move until the sliders count as still. Only then do they go into the journal,
# which is slow to write.
STILL = 0.3
BROWSER_PAUSE = 0.03  # seconds in which the browser has the cores, to show a move's first picture


class Scheduler:
    """Runs a panel's jobs, and has their results drawn and recorded.

    `why_withheld` gives the reason why some values may not be shown, or "" if they may.
    `is_closed` tells whether the panel has left the page.
    """

    stage: Stage  # which the panel sets, as the last step of being made

    def __init__(
        self,
        panel: str,
        picture: LivePicture,
        records: RecordQueue,
        why_withheld: Callable[[Values], str],
        is_closed: Callable[[], bool],
    ) -> None:
        self._panel = panel
        self._picture = picture
        self._records = records
        self._why_withheld = why_withheld
        self._is_closed = is_closed
        self.job: Job | None = None  # for the sliders' values
        self.chores: deque[Chore] = deque()
        self.has_drawn = False  # a first picture, and set the buttons to go with it
        self._moved_at = 0.0
        self._kept_values: Values | None = None  # the last that went into the journal
        self.stop_button = button(text("panel.stop"), self.stop, disabled=True)
        self.finish_button = button(
            text("panel.finish"), self.finish, "labkit-hidden", button_style="warning"
        )

    # Any thread may call the next methods. They only note what is wanted, or look at the state.

    def later(self, chore: Chore) -> None:
        """Have the worker thread run the chore, after those that are already waiting."""
        self.chores.append(chore)
        self.wake()

    def wake(self) -> None:
        WORKER.wake(self.take_turn)

    def note_move(self) -> None:
        """Note that a slider has just moved, so that a drag can be told from a pause."""
        self._moved_at = time.monotonic()

    def stop(self) -> None:
        """Halt the work where it is."""
        self.later(partial(self._hold, self.stage.controls.values, held=True))

    def finish(self) -> None:
        """Let work that was stopped go on to its end."""
        self.later(partial(self._hold, self.stage.controls.values, held=False))

    def record(self, tab: str) -> None:
        """Have the sliders' present values recorded, and that tab save the notebook afterwards."""
        self._records.note_press()
        controls = self.stage.controls
        self.later(partial(self._queue_record, controls, controls.values, tab))

    def wait(self, until: Callable[[], bool] = lambda: False) -> None:
        """Block until nothing is left to do, or `until` comes true."""
        WORKER.wait(self.take_turn, until)

    def is_at_rest(self, values: Values) -> bool:
        """Whether the job for these values has ended or been stopped."""
        job = self.job
        return job is not None and not job.working and job.serves(self.stage.experiment, values)

    # Everything below runs on the worker thread.

    def take_turn(self) -> float | None:
        """Do the chores and a slice of the work.

        Return the seconds to wait before the next turn, or None if nothing is left to do.
        """
        if not hasattr(self, "stage"):  # the panel is still being made
            return SLICE_SECONDS
        try:
            while self.chores:
                chore = self.chores.popleft()
                chore()
            return self._do_slice()
        except Exception as failure:  # nothing else would show it
            self._picture.show_failure(failure)
            self._records.clear_notice()
            self._drop_job()
            self._picture.forget()
            return 0 if self.chores or self._records.jobs else None

    def keep_sliders(self, values: Values) -> None:
        """Write the sliders' values into the journal, for the next time that the cell is run."""
        self._kept_values = values
        recording.keep_sliders(self._panel, self.stage.controls.defaults, values)

    def _do_slice(self) -> float | None:
        """Advance the records and the picture, and return the pause as `take_turn` does."""
        values = self.stage.controls.values
        is_open = not self._is_closed()
        self._records.advance(self.stage)
        moved = not self._picture.shows(values)
        why_withheld = self._why_withheld(values)
        seconds_until_still = self._moved_at + STILL - time.monotonic()
        is_still = seconds_until_still <= 0

        if is_open and why_withheld:
            self._drop_job()
            self._picture.withhold(why_withheld, self.stage.experiment.size)
        elif is_open:
            self._picture.unveil()
            self._follow(values, moved, dragging=not is_still or self.stage.touch.is_pressed)
        if is_open and is_still and values is not self._kept_values:
            self.keep_sliders(values)

        picture_unfinished = is_open and not why_withheld and not self.is_at_rest(values)
        if self._records.jobs or picture_unfinished:
            return BROWSER_PAUSE if moved else 0
        if not is_still:
            return seconds_until_still
        return None  # nothing to do until a slider moves

    def _follow(self, values: Values, moved: bool, dragging: bool) -> None:
        """Do a slice of the job for these values, and show how far it has got."""
        job = self.job = self._job_for(values)
        if self._picture.drawn is None:
            seconds = 0.0  # the first picture does not wait for numba
        elif moved:
            seconds = self.stage.experiment.glance
        else:
            seconds = SLICE_SECONDS
        job.advance(seconds)
        on_screen = WORKER.is_favoured(self.take_turn)
        self._picture.follow(self.stage, job, values, dragging, on_screen)
        self.stop_button.disabled = not (job.working or self._records.jobs)
        reveal(self.finish_button, job.stopped)
        self.has_drawn = True

    def _drop_job(self) -> None:
        self.job = None
        self.stop_button.disabled = True

    def _job_for(self, values: Values) -> Job:
        """The job that is under way for these values, or else a new one.

        If the sliders still stand at these values, it becomes the panel's own job.
        """
        experiment = self.stage.experiment
        for job in [self.job, *self._records.jobs]:
            if job and job.serves(experiment, values):
                break
        else:
            job = Job(experiment, values)
        if values is self.stage.controls.values:
            self.job = job
        return job

    def _hold(self, values: Values, held: bool) -> None:
        """Stop or release the job for these values, and every job that a record waits for."""
        for job in [self._job_for(values), *self._records.jobs]:
            job.held = held

    def _queue_record(self, controls: Controls, values: Values, tab: str) -> None:
        """Queue the record that a click on Record asked for, while the panel had `controls`."""
        if controls is not self.stage.controls:  # the panel was renewed since the click
            values = self.stage.controls.values
        self._records.add(self._job_for(values), values, self.stage.student, tab)
