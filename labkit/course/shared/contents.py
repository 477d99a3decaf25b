"""The diagrams that a lesson and the report both show."""

from labkit.course.shared import delta_flow_diagram, layers_diagram

DIAGRAMS = {"layers": layers_diagram, "delta_flow": delta_flow_diagram}
