"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson06 import bowl, eta_alpha_map, first_weights

PANELS = [bowl.Demo, eta_alpha_map.Demo, first_weights.Demo]
