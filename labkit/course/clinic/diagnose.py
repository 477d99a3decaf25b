"""The panel: examine a failed training, name its cause, and cure it with that cause's slider."""

from collections.abc import Collection, Hashable, Iterator
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from labkit.course.clinic import picture
from labkit.course.clinic.cases import OWN_CASES, RINGS, find_case, is_cured
from labkit.course.clinic.causes import CAUSES, HEALTHY
from labkit.course.shared.kit import KNOBS, Experiment, Knob, Run, Values, ready, text, train_steps
from labkit.notebook.page import session

EXTRA = 0  # in the menu of cases: the one that "Another case" gave
UNNAMED = ""  # in the menu of causes

CASE_LABELS = {number: f"clinic.case_{number}" for number in OWN_CASES}
CASE = Knob("case", "clinic.case", 1, choices=CASE_LABELS | {EXTRA: "clinic.extra"})
CAUSE_LABELS = {name: f"clinic.cause_{name}" for name in CAUSES}
CAUSE = Knob("cause", "clinic.cause", UNNAMED, choices={UNNAMED: "clinic.unnamed"} | CAUSE_LABELS)
ANOTHER = Knob("another", "clinic.another", 0, lottery=True)
GUESSES = Knob("guesses", "clinic.guesses", (), drawn=True, view_only=True)


class Guess(NamedTuple):
    """A cause that the student named for a case. The knob `guesses` lists each once, in order."""

    first_seed: int  # the student's first seed, which tells whose guess this is
    number: int  # the number of the case
    cause: str


class Treatment(NamedTuple):
    untreated: Run
    run: Run  # the same case, trained with the named cause's slider at its present value


def _number(values: Values) -> int:
    """The number of the case on show."""
    return values["another"] if values["case"] == EXTRA else values["case"]


def _guesses(values: Values) -> list[Guess]:
    return [Guess(*guess) for guess in values["guesses"]]


def _chosen_case(before: Values, after: Values) -> Values:
    """The knobs to change: "Another case" selects the extra case; leaving that case forgets it."""
    if after["another"] and after["another"] != before["another"]:
        return {"case": EXTRA}
    if after["case"] != EXTRA:
        return {"another": 0}
    return {}


def _idle_sliders(named: str) -> dict[str, Any]:
    """The sliders of all the other causes, each at the value that changes nothing."""
    sliders = (cause.slider for name, cause in CAUSES.items() if name != named)
    return {slider.name: slider.default for slider in sliders}


class Diagnose(Experiment):
    """The clinic's panel. Its result is a `Treatment`, or None while the case is being found."""

    key = "diagnose"
    title = "clinic.title"
    knobs = (CASE, CAUSE, *(cause.slider for cause in CAUSES.values()), ANOTHER, GUESSES)
    size = (9.2, 3.4)
    signs_offered = tuple(f"cure{number}" for number in OWN_CASES)

    def __init__(self) -> None:
        self.first_seed = session.student_seed()

    def adjust(self, before: Values, after: Values) -> Values:
        """Settle the case and the named cause, log the guess, and reset the other sliders."""
        case = _chosen_case(before, after)
        after = {**after, **case}
        named = self._named_cause(before, after)
        # Reset and Load bring a shorter list, so the guesses from before are always kept.
        guesses = [*_guesses(before), *_guesses(after)]
        if named:
            guesses.append(Guess(self.first_seed, _number(after), named))
        own = [tuple(guess) for guess in guesses if guess.first_seed == self.first_seed]
        each_once = tuple(dict.fromkeys(own))
        return {**case, **_idle_sliders(named), "cause": named, "guesses": each_once}

    def _named_cause(self, before: Values, after: Values) -> str:
        """The cause that is now named, or UNNAMED. A guess is not carried to another case."""
        if any(guess.first_seed != self.first_seed for guess in _guesses(after)):
            return UNNAMED  # the values were saved under another student number
        if after["cause"] != before["cause"]:
            return after["cause"]
        for name, cause in CAUSES.items():  # code can move a slider that is out of sight
            slider = cause.slider
            if after[slider.name] not in (before[slider.name], slider.default):
                return name
        if Guess(self.first_seed, _number(after), after["cause"]) in _guesses(after):
            return after["cause"]
        return UNNAMED

    def hidden_knobs(self, values: Values) -> Collection[str]:
        return _idle_sliders(values["cause"]).keys()

    def compute(self, values: Values) -> Iterator[Treatment | None]:
        failed = yield from find_case(self.first_seed, _number(values))
        settings = failed.settings
        if cause := CAUSES.get(values["cause"]):
            settings = cause.treat(settings, values[cause.slider.name])
        for run in train_steps(RINGS, settings):
            yield Treatment(failed, run)

    def subject(self) -> Hashable:
        return type(self)

    def layout(self, values: Values, result: Treatment | None) -> int:
        """The epochs that the learning curve has room for."""
        return max(HEALTHY.max_epochs, result.run.settings.max_epochs if result else 0)

    def frame(self, figure: Figure, values: Values, result: Treatment | None) -> picture.Views:
        return picture.frame(figure, self.layout(values, result))

    def draw(self, axes: picture.Views, values: Values, result: Treatment | None) -> None:
        if result:
            picture.draw(axes, result.run, result.untreated)

    def progress(self, values: Values, result: Treatment | None) -> str:
        return text("panel.working" if ready() else "views.compiling")

    def describe(self, values: Values, result: Treatment) -> str:
        run = result.run
        facts = {"epochs": run.epochs, "error": run.error, "epsilon": run.settings.epsilon}
        if not values["cause"]:
            return text("clinic.says_unnamed", **facts)
        cure = _cure(values, result)
        if is_cured(run):
            return text("clinic.says_cured", cause=CAUSE.show(values["cause"]), cure=cure, **facts)
        if run.settings == result.untreated.settings:
            return text("clinic.says_untreated", cure=cure, **facts)
        return text("clinic.says_failed", cure=cure, **facts)

    def shown(self, values: Values) -> dict[str, str]:
        return {text(CASE.label): CASE.show(values["case"])}

    def results(self, values: Values, result: Treatment) -> dict[str, str]:
        named = (guess.cause for guess in _guesses(values) if guess.number == _number(values))
        run = result.run
        key = "clinic.cured" if is_cured(run) else "clinic.failed"
        return {
            text(GUESSES.label): " → ".join(CAUSE.show(cause) for cause in named) or "–",
            text("clinic.cure"): _cure(values, result) if values["cause"] else "–",
            text("clinic.result"): text(key, epochs=run.epochs, error=run.error),
        }

    def signs(self, values: Values, result: Treatment) -> Collection[str]:
        if values["case"] in OWN_CASES and is_cured(result.run):
            return [f"cure{values['case']}"]
        return []

    def runs(self, result: Treatment) -> list[Run]:
        return [result.run]


def _cure(values: Values, result: Treatment) -> str:
    """What the slider did, in words. Only a cure reveals the setting's old and new values."""
    cause = CAUSES[values["cause"]]
    if not is_cured(result.run):
        amount = cause.slider.show(values[cause.slider.name])
        return text(f"clinic.tried_{values['cause']}", amount=amount)
    knob = KNOBS[cause.setting]
    was = knob.show(getattr(result.untreated.settings, knob.name))
    now = knob.show(getattr(result.run.settings, knob.name))
    return text("clinic.changed", setting=text(knob.label), was=was, now=now)
