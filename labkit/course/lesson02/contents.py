"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson02 import hebb_memory, hebb_own, hebb_signs_diagram, hebb_targets

PANELS = [hebb_own.Demo, hebb_targets.Demo, hebb_memory.Demo]
DIAGRAMS = {"hebb_signs": hebb_signs_diagram}
