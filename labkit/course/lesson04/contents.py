"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson04 import (
    curve_by_hand,
    curve_trained,
    forward_steps,
    hidden_views,
    line_votes,
    staircase,
    truth_table,
    two_polygons,
    xor_gates,
)

PANELS = [
    forward_steps.Demo,
    xor_gates.Demo,
    truth_table.Demo,
    line_votes.Demo,
    two_polygons.Demo,
    hidden_views.Demo,
    curve_by_hand.Demo,
    staircase.Demo,
    curve_trained.Demo,
]
