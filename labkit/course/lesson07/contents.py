"""What `lk.demo` and `lk.diagram` find in this lesson."""

from labkit.course.lesson07 import digits, holdout, leave_one_out, overfitting, pruning

PANELS = [overfitting.Demo, holdout.Demo, leave_one_out.Demo, pruning.Demo, digits.Demo]
