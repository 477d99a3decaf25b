"""What `lk.demo` finds for the report."""

from labkit.course.report.own_network import OwnNetwork
from labkit.course.report.unseen import Unseen

PANELS = [OwnNetwork, Unseen]
