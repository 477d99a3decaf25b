"""The compiled loop against the core, and how it is loaded."""

import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wording import saying

import labkit
from labkit.core.neuron import ACTIVATIONS
from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.training import machine_code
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
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, encoding="utf-8", **options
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

children = []  # the processes that were started to compile
sys.addaudithook(
    lambda event, about: event == "subprocess.Popen" and "_compile" in str(about[1])
    and children.append(about)
)
"""


def test_the_untrained_run_comes_first_and_threads_load_the_kept_code_without_numba():
    warm_up()  # fills the cache
    code = """
from concurrent.futures import ThreadPoolExecutor
first = next(train_steps(xor()))
print(first.epochs, ready(), "numba" in sys.modules)
errors = set(ThreadPoolExecutor(4).map(lambda _: list(train_steps(xor()))[-1].error, range(4)))
print(len(errors), ready(), next(train_steps(xor())).epochs > 0)
print("numba" in sys.modules, len(children))
"""
    lines = python(START + code).splitlines()
    assert lines == ["0 False False", "1 True True", "False 0"]


@pytest.mark.parametrize("failure", ["ImportError", "ZeroDivisionError"])
@pytest.mark.parametrize("library", ["numba", "llvmlite"])
def test_without_numba_the_core_runs_and_says_so_once(tmp_path, library, failure):
    (tmp_path / f"{library}.py").write_text(f"raise {failure}('a broken install')", "ascii")
    code = f"""
sys.path.insert(0, {str(tmp_path)!r})
settings = Settings(max_epochs=5)
sweep(xor(), settings, seeds=2)
print(train(xor(), settings).error == train(xor(), settings, compiled=False).error)
"""
    said = python(START + code, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert len(saying("training.no_numba").findall(said)) == 1
    assert "a broken install" in said and said.endswith("True\n")


COUNT_COMPILATIONS = START + "print(warm_up().__name__, train(xor()).stop, len(children))"


@pytest.mark.slow
def test_damaged_code_is_compiled_again_once_for_two_processes_and_then_used(tmp_path):
    code = machine_code.object_code()
    damaged = hashlib.sha256(code).digest() + code[: len(code) // 2]
    (tmp_path / machine_code._files()[0].name).write_bytes(damaged)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with ThreadPoolExecutor(2) as pool:
        together = sorted(pool.map(lambda _: python(COUNT_COMPILATIONS, env=env), range(2)))
    assert together == ["CompiledLoop epsilon 0\n", "CompiledLoop epsilon 1\n"]
    assert python(COUNT_COMPILATIONS, env=env) == "CompiledLoop epsilon 0\n"


def test_code_for_another_processor_is_not_used(monkeypatch):
    warm_up()
    assert machine_code.kept_code()
    monkeypatch.setattr(machine_code.llvm, "get_host_cpu_name", lambda: "another")
    assert not machine_code.kept_code()


def test_code_that_calls_an_unknown_library_is_refused():
    module = machine_code.llvm.parse_assembly("declare double @cbrt(double)")
    with pytest.raises(RuntimeError, match="cbrt"):
        machine_code._stand_ins(module)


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
    if sys.platform != "win32":  # there the system is asked for the folder
        assert any(tmp_path.rglob("kernel-*.bin")) == home_is_writable
