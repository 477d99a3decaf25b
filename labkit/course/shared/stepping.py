"""Keeps a panel at the end of its run when the run changes."""

from labkit.notebook.panels.experiment import END, Experiment, Values


def follow_the_end(experiment: Experiment, before: Values, after: Values) -> Values:
    """For `adjust`. A loaded record gives its step as a number, even if that was the last one."""
    step = before["step"]
    if step in (0, END) or after["step"] != step or after == before:
        return {}
    if any(experiment.last_step(before, result) > step for result in experiment.compute(before)):
        return {}
    return {"step": END}
