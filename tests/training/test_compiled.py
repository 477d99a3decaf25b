"""The compiled loop against the core, and how it is loaded."""

import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit
from labkit.core.neuron import ACTIVATIONS
from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.training.compiled import CompiledLoop
from labkit.training.loops import warm_up
from labkit.training.settings import HANDOUT, KNOBS, Settings
from labkit.training.trainer import train

TABLE = load("table1")
SHORT = Settings(max_epochs=3, epsilon=0, eta=0.02, output_activation="logistic")


def assert_paths_agree(data, settings):
    fast, plain = train(data, settings), train(data, settings, compiled=False)
    assert (fast.stop, fast.epochs) == (plain.stop, plain.epochs)
    np.testing.assert_allclose(fast.errors, plain.errors, rtol=1e-9)
    for ours, theirs in zip(fast.weights, plain.weights, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-11)


def python(code, **options):
    quiet = "-Wignore::EncodingWarning:numba.core.config"  # its own reading of the CPU's flags
    done = subprocess.run(
        [sys.executable, quiet, "-c", code], capture_output=True, encoding="utf-8", **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_compiled_loop_is_the_default():
    assert warm_up() is CompiledLoop


def test_the_paths_agree_for_every_combination_of_choices():
    options = {name: list(knob.choices) for name, knob in KNOBS.items() if knob.choices}
    options |= {name: [False, True] for name, knob in KNOBS.items() if type(knob.default) is bool}
    data = TABLE.only(0, 1).take(slice(0, 20, 4))
    for values in product(*options.values()):
        assert_paths_agree(data, SHORT.replace(**dict(zip(options, values, strict=True))))


@given(
    settings=st.builds(
        SHORT.replace,
        hidden=st.lists(st.integers(1, 20), max_size=3),
        eta=st.floats(0.001, 0.1),
        alpha=st.floats(0, 0.9),
        init=st.sampled_from([(-1, 1), (0, 1), (0, 0), (-3, 3)]),
        mode=st.sampled_from(["sample", "batch"]),
        activation=st.sampled_from(["logistic", "tanh"]),
        seed=st.integers(0, 2**64),
    ),
    shape=st.tuples(st.integers(1, 20), st.integers(1, 20), st.integers(1, 5)),
)
def test_the_paths_agree_for_any_shape(settings, shape):
    (n, features, outputs), rng = shape, np.random.default_rng(0)
    data = Dataset(rng.normal(size=(n, features)), targets=rng.random((n, outputs)))
    assert_paths_agree(data, settings)


@pytest.mark.parametrize("mode", ["sample", "batch"])
@pytest.mark.parametrize("n", [127, 128, 129, 300])
def test_the_paths_agree_across_the_edges_of_blocks(mode, n):
    assert_paths_agree(load("digits").take(slice(n)), SHORT.replace(hidden=32, mode=mode))


@pytest.mark.parametrize("settings", [Settings(epsilon=0.1), HANDOUT.replace(epsilon=9.5)])
def test_the_paths_reach_the_goal_at_the_same_epoch(settings):
    assert train(TABLE, settings).stop == "epsilon"
    assert_paths_agree(TABLE, settings)


@pytest.mark.parametrize("name", ["logistic", "tanh"])
def test_the_compiled_sigmoids_are_right_to_the_last_digits(name):
    # With a target of 0 and steps too small to move the weights, E = O² / 2.
    settings = Settings(hidden=(), output_activation=name, eta=1e-300)
    weights, error = [np.array([[0.0], [1.0]])], np.empty(1)
    for x in [*np.linspace(-40, 40, 1001), -1e300, -800, 800, 1e300]:
        loop = CompiledLoop(np.array([[x]]), np.zeros((1, 1)), weights, settings)
        loop.run(np.zeros((1, 1), np.int64), error, -1.0)
        close = pytest.approx(
            abs(ACTIVATIONS[name].f(x)), rel=1e-15, abs=1e-43 if name == "logistic" else 5e-16
        )
        assert np.sqrt(2 * error[0]) == close


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("mode", ["sample", "batch"])
@pytest.mark.parametrize(("value", "activation"), [(0, "logistic"), (0.3, "tanh")])
def test_equal_weights_keep_the_hidden_units_exactly_alike(compiled, mode, value, activation):
    settings = Settings(init=(value, value), mode=mode, activation=activation, epsilon=0)
    settings = settings.replace(max_epochs=30 if compiled or mode == "batch" else 1)
    # Vector instructions treat the end of a row apart, so every width matters.
    shapes = [*range(1, 41), 67, 256, (5, 7), (19, 3), (9, 17, 6)]
    # With classes of equal size, zero weights would have a batch gradient of exactly zero.
    cases = [(TABLE, False, shapes), (TABLE.only(0, 1).take(slice(17)), True, shapes)]
    cases.append((load("digits").take(slice(140)), False, [3, 7, 13, 33]))
    for data, single, hiddens in cases:
        for hidden in hiddens:
            run = train(
                data, settings.replace(hidden=hidden, single_output=single), compiled=compiled
            )
            assert np.any(run.weights[-1] != value)
            assert all(np.all(w == w[:, :1]) for w in run.weights[:-1]), hidden
            assert all(np.all(w[1:] == w[1]) for w in run.weights[1:]), hidden


START = """
import sys
from labkit.datasets.generators import xor
from labkit.training.settings import Settings
from labkit.training.sweeps import sweep
from labkit.training.loops import ready, warm_up
from labkit.training.trainer import train, train_steps
"""


def test_the_untrained_run_comes_before_numba_and_threads_can_load_it_together():
    warm_up()  # fills the cache
    code = """
from concurrent.futures import ThreadPoolExecutor
first = next(train_steps(xor()))
print(first.epochs, ready(), "numba" in sys.modules)
errors = set(ThreadPoolExecutor(4).map(lambda _: list(train_steps(xor()))[-1].error, range(4)))
print(len(errors), ready(), next(train_steps(xor())).epochs > 0)
from labkit.training.kernel import run_epochs
print(len(run_epochs.signatures), len(run_epochs.stats.cache_hits))
"""
    lines = python(START + code).splitlines()
    assert lines == ["0 False False", "1 True True", "1 1"]


@pytest.mark.parametrize("numba", ["None", "type(sys)('a broken install')"])
def test_without_numba_the_core_runs_and_says_so_once(numba):
    code = f"""
sys.modules["numba"] = sys.modules["numba.extending"] = {numba}
if sys.modules["numba"]:
    sys.modules["numba"].intrinsic = lambda _: 1 / 0
settings = Settings(max_epochs=5)
sweep(xor(), settings, seeds=2)
print(train(xor(), settings).error == train(xor(), settings, compiled=False).error)
"""
    said = python(START + code)
    assert said.count("numba could not be loaded") == 1
    assert said.endswith("True\n")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["nbi", "nbc"], ids=["index", "code"])
def test_a_damaged_cache_is_rebuilt_and_then_used(tmp_path, suffix):
    warm_up()
    package = tmp_path / "labkit"
    shutil.copytree(Path(labkit.__file__).parent, package)  # with the cache, and the files' times
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    code = """
from labkit.training.kernel import run_epochs
print(warm_up().__name__, train(xor()).stop, len(run_epochs.stats.cache_hits))
"""
    if not any(package.rglob(f"*.{suffix}")):  # this install keeps its cache elsewhere
        python(START + code, cwd=tmp_path, env=env)
    for file in package.rglob(f"*.{suffix}"):
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    said = [python(START + code, cwd=tmp_path, env=env).strip() for _ in range(2)]
    assert said == ["CompiledLoop epsilon 0", "CompiledLoop epsilon 1"]


@pytest.mark.slow
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_an_install_that_cannot_be_written_to_still_compiles(tmp_path, home_is_writable):
    # A file where each cache folder should be stops even root, whom permissions would not.
    package = tmp_path / "labkit"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(labkit.__file__).parent, package, ignore=ignore)
    (package / "training" / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    code = "print(warm_up().__name__, train(xor()).stop, sys.modules['labkit'].__file__)"
    said = python(START + code, cwd=tmp_path, env=env)
    assert said.strip() == f"CompiledLoop epsilon {package / '__init__.py'}"
    if sys.platform != "win32":  # there numba asks the system for the folder
        assert any(tmp_path.rglob("*.nbi")) == home_is_writable
