"""Changes to the base settings of lesson 06 that show one phenomenon each, on its two rings."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "stall": {"eta": 0.001, "alpha": 0},
    # With spare nodes it may settle after all, and with a goal a lucky dip would end the run.
    "oscillation": {"eta": 1.3, "hidden": 3, "epsilon": 0},
    "overshoot": {"eta": 10},
    "symmetry": {"init": (0.5, 0.5)},
    "tiny_weights": {"init": (-0.1, 0.1)},
    "saturation": {"init": (-30, 30)},
    "local_minimum": {"hidden": 3, "seed": 106},  # nearly all other seeds escape it
}
