"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson05 import (
    backprop_steps,
    bent_units,
    cut_weights,
    error_surface,
    gradient_check,
    moving_classes,
    own_xor,
    two_solutions,
)

PANELS = [
    error_surface.Demo,
    backprop_steps.Demo,
    own_xor.Demo,
    gradient_check.Demo,
    bent_units.Demo,
    cut_weights.Demo,
    moving_classes.Demo,
    two_solutions.Demo,
]
