"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson03 import (
    perceptron_classes,
    perceptron_diagram,
    perceptron_margin,
    perceptron_steps,
    perceptron_table,
)

PANELS = [
    perceptron_steps.Demo,
    perceptron_margin.Demo,
    perceptron_classes.Demo,
    perceptron_table.Demo,
]
DIAGRAMS = {"perceptron": perceptron_diagram}
