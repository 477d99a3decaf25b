"""All that a lesson's panel needs from labkit, except the mathematics in `labkit.core`."""

from labkit.datasets.dataset import Dataset
from labkit.datasets.generators import CURVES, circles, curve, gaussians, spirals, xor
from labkit.datasets.loading import load
from labkit.messages import LabError, text
from labkit.messages.numbers import factor, number, products, vector
from labkit.messages.wording import short
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import COLOURS, FAINT, GREY, INK
from labkit.notebook.panels.data_names import data_column
from labkit.notebook.panels.experiment import END, SEED, STEP, Experiment, Stroke, Values
from labkit.notebook.panels.plots import (
    NEGATIVE,
    POSITIVE,
    log_axis,
    readout,
    readout_frame,
    tint,
    write,
)
from labkit.notebook.panels.shapes import Shapes
from labkit.notebook.views.decision_picture import MOST_SPREAD, OutputPicture
from labkit.notebook.views.network import links, network, network_frame, nodes, places
from labkit.notebook.views.plane import Plane
from labkit.notebook.views.scales import CurveScales, curve_scales
from labkit.notebook.views.training import (
    MAIN_KNOBS,
    RunView,
    SettingsView,
    apply,
    error_range,
    facts,
    kept_curve,
    outcome,
)
from labkit.storage.record import Curve, Table
from labkit.training.diagnosis import first_nets, saturated_at_first
from labkit.training.knob import Knob
from labkit.training.loops import ready
from labkit.training.presets import PRESETS
from labkit.training.problem import activations_for, count_weights, notation, targets_for
from labkit.training.pruning import Pruning, Trial, prune_steps, remove_node
from labkit.training.run import Run
from labkit.training.settings import EPOCH_STOPS, HANDOUT, KNOBS, Settings
from labkit.training.stop import Stop
from labkit.training.sweeps import Group, Sweep, sweep_steps
from labkit.training.trainer import Training, train_steps
from labkit.training.validation import Validation, holdout_steps, leave_one_out_steps, split
