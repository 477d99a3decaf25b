"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson01 import activations, gain, gates, neuron_line, neurons_diagram

PANELS = [neuron_line.Demo, activations.Demo, gain.Demo, gates.Demo]
DIAGRAMS = {"neurons": neurons_diagram}
