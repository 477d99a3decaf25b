"""What the panels on gradient descent share."""

from labkit.core.neuron import Array


def update_to_write_out(step: int, update_lengths: Array) -> int:
    """The number, from 1, of the update whose arithmetic is shown at this step of a descent.

    It is the step's own update, except at the last step. There it is the longest update, because
    the last is usually too small to show anything.
    """
    if step < len(update_lengths):
        return step
    return 1 + int(update_lengths.argmax())
