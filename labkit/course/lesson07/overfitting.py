"""Two overlapping Gaussians: the network at each stage of training, on old samples and new."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.course.lesson07 import held_out
from labkit.course.shared.kit import (
    COLOURS,
    END,
    INK,
    KNOBS,
    SEED,
    STEP,
    Curve,
    Dataset,
    Knob,
    Run,
    Settings,
    Stroke,
    Validation,
    Values,
    apply,
    gaussians,
    holdout_steps,
    plots,
    text,
    vector,
)
from labkit.course.shared.legends import legend_below, legend_entry
from labkit.course.shared.readings import Reading, write_readings

TESTED = 2000  # samples in the test set
CROWD = 100  # among more samples than this, rings round the wrong ones would hide the boundary
EPOCH_LIMITS = (10, 30, 100, 300, 1000, 3000, 10_000)  # the stops of the slider for N
SAMPLES = (10, 20, 40, 60, 100, 200, 400, 1000)
BEST: dict[str, Any] = {"color": INK, "ls": ":", "lw": 1.2}  # the best boundary and its error rate
OUTLIER: dict[str, Any] = {"marker": "D", "ms": 8, "mec": INK, "mew": 1.2, "ls": ""}


def bayes_error(distance: float) -> float:
    """The lowest possible error rate, Φ(−distance/2), for two unit Gaussians this far apart."""
    return math.erfc(distance / 2 / math.sqrt(2)) / 2


def parts(values: Values) -> tuple[Dataset, Dataset]:
    """The training set, with any outlier last, and the test set.

    More training samples add to the earlier ones, and leave the test set as it is.
    """
    data = gaussians(SAMPLES[-1] + TESTED, values["distance"], values["seed"])
    train = data.take(slice(values["samples"]))
    for x1, x2 in values["outlier"]:  # the outlier gets the class that is less likely there
        X, y = np.vstack([train.X, (x1, x2)]), np.append(train.y, int(x1 < 0))
        train = Dataset(X, y, name=train.name)
    return train, data.take(slice(-TESTED, None))


class Demo(held_out.HeldOutView):
    key = "overfitting"
    title = "lesson07.over_title"
    pace = 300
    size = (9.2, 3.5)
    touchable = (0,)
    hint = "lesson07.outlier_hint"
    knobs = (
        replace(KNOBS["max_epochs"], default=30, stops=EPOCH_LIMITS),
        replace(KNOBS["hidden"], default=16),
        Knob("samples", "lesson07.samples", 60, stops=SAMPLES, limits=(2, SAMPLES[-1])),
        Knob("distance", "lesson07.distance", 2.0, low=0, high=5, step=0.25),
        Knob("outlier", "lesson07.outlier", (), drawn=True),
        SEED,
        replace(STEP, label="lesson07.checkpoint", default=END),
    )
    presets = {
        "lesson07.overfitting": {"max_epochs": 10_000},
        "lesson07.one_node": {"max_epochs": 10_000, "hidden": 1},
        "lesson07.more_samples": {"max_epochs": 10_000, "samples": 1000},
        "lesson07.one_outlier": {"max_epochs": 10_000, "distance": 5.0, "outlier": ((4.2, 3.2),)},
    }

    def compute(self, values: Values) -> Iterator[Validation]:
        """Train for N epochs, and measure the training and test errors at checkpoints."""
        return holdout_steps(*parts(values), apply(Settings(epsilon=0), values))

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Put the outlier where the pointer is. A click on the outlier removes it."""
        if stroke.is_tap and stroke.grabs(values["outlier"]) is not None:
            return {"outlier": ()}
        return {"outlier": (tuple(stroke.points[-1].round(2).tolist()),), "step": END}

    def last_step(self, values: Values, result: Validation) -> int:
        """The steps go through the checkpoints, from 0."""
        return len(result.runs) - 1

    def scales(self, values: Values, result: Validation) -> held_out.Scales:
        """The limits of the error rates' axes, high enough to show the lowest possible rate too."""
        fitted = held_out.scales(values, result)
        bayes = held_out.top_rate(bayes_error(values["distance"]))
        return fitted._replace(rate=max(fitted.rate, bayes))

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        """Set up the plane of the samples, the plot of error rates, and the sidebar."""
        plane, rates, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.4, 1.7, 1))
        plane.set(xlim=(-4.6, 4.6), ylim=(-3.6, 3.6), xlabel="x₁", ylabel="x₂")
        plane.set_title(text("lesson07.over_plane"))
        held_out.rates_frame(rates, self.scales(values, result))
        plots.readout_frame(sidebar)
        names = [text("lesson07.class_name", name=name) for name in result.runs[0].data.classes]
        best = legend_entry("lesson07.over_best", **BEST)
        outlier = legend_entry("lesson07.outlier", mfc="none", **OUTLIER)
        handles = [*plots.class_handles(names), plots.ring_handle(), outlier, best]
        handles += held_out.legend_entries()
        legend_below(figure, handles, fontsize=9, handletextpad=0.4, columnspacing=1.2)
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        """Draw the network's regions at this checkpoint, and both error rates through training."""
        plane, rates, sidebar = axes
        run, bayes = result.runs[values["step"]], bayes_error(values["distance"])
        X, y = run.data.X, np.ravel(run.data.y)
        plots.regions(plane, run.output)
        if values["samples"] > CROWD:
            plots.samples(plane, X, y, size=3.5)
        else:
            plots.samples(plane, X, y, run.predict(X) != y, size=5.5)
        plane.plot((0, 0), plane.get_ylim(), **BEST)
        for place in values["outlier"]:
            plane.plot(*place, mfc=COLOURS[y[-1]], zorder=5, **OUTLIER)
        rates.plot(rates.get_xlim(), [bayes] * 2, **BEST)
        held_out.draw_rates(rates, result, values["step"])
        if result.done:
            best = Reading(text("lesson07.bayes_rate"), f"{bayes:.1%}")
            write_readings(sidebar, *held_out.readings(result, values["step"]), best)

    def describe(self, values: Values, result: Validation) -> str:
        training, test = held_out.rates(result)
        k = values["step"]
        words = text(
            "lesson07.over_says",
            stage=k,
            epochs=result.epochs[k],
            training=training[k],
            test=test[k],
            lowest=test.min(),
            at=result.epochs[test.argmin()],
            bayes=bayes_error(values["distance"]),
        )
        if not values["outlier"]:
            return words
        run = result.runs[k]
        fitted = run.predict(run.data.X[-1]) == np.ravel(run.data.y)[-1]
        return text("lesson07.outlier_fitted" if fitted else "lesson07.outlier_left", words=words)

    def shown(self, values: Values) -> dict[str, str]:
        """The settings' columns: without the checkpoint, and with the place of any outlier."""
        columns = super().shown(values)
        del columns[text("lesson07.checkpoint")], columns[text("lesson07.outlier")]
        if values["outlier"]:
            (place,) = values["outlier"]
            columns[text("lesson07.outlier")] = vector(place)
        return columns

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        return held_out.columns(result, values["step"])

    def curve(self, values: Values, result: Validation) -> Curve:
        return held_out.curve(result)

    def runs(self, result: Validation) -> list[Run]:
        return result.runs[-1:]
