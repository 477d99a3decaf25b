"""A tick belongs to the code that earned it."""

import json
import zipfile
from copy import deepcopy

import nbformat
import pytest
import student
from documents import shown
from nbformat.v4 import new_code_cell, new_notebook
from panels import restart
from releases import unpack
from wording import saying

import labkit as lk
from labkit.course.judging import check_stale, judge
from labkit.export.report import render
from labkit.export.submit import submit
from labkit.marking.check.run_code import run_exercises
from labkit.messages import text
from labkit.reading.own import read_own
from labkit.reading.work import read_work
from labkit.storage.program import program_in_notebook

CELLS = {
    "08-setup": 'import numpy as np\nimport labkit as lk\nlk.setup(number="1", notebook="w.ipynb")',
    "constant": "ONE = 1\nunused = 5",
    "helper": "def squash(z):\n    return ONE / (1 + np.exp(-z))",
    "sigmoid": "def sigmoid(net):\n    return squash(net)\n\nlk.check(sigmoid)",
    "net": "import mine\n\ndef net(x, w):\n    return mine.weighted(x, w)\n\nlk.check(net)",
}
MODULE = "def weighted(x, w):\n    return w[0] + x @ w[1:]\n"
EXERCISE = {"tags": ["exercise"]}


def notebook_of(cells):
    made = [new_code_cell(source, id=name) for name, source in cells.items()]
    for cell in made:
        cell.metadata.update(EXERCISE if "lk.check" in cell.source else {})
    return new_notebook(cells=made)


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    """The notebook as its page has it after Run All, in a real kernel."""
    folder, nb = tmp_path_factory.mktemp("ticks"), notebook_of(CELLS)
    (folder / "mine.py").write_text(MODULE, encoding="utf-8")
    student.run(nb, folder)
    return nb


@pytest.fixture
def page(passed, tmp_path, monkeypatch):
    """Call it to change a cell without running it, and save. It returns the statuses."""
    nb, path = deepcopy(passed), tmp_path / "w.ipynb"
    (tmp_path / "mine.py").write_text(MODULE, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    restart(path)

    def edit(name="net", old="", new=""):
        cell = next(cell for cell in nb.cells if cell.id == name)
        assert old in cell.source
        cell.source = cell.source.replace(old, new)
        student.save(deepcopy(nb), path)
        return statuses(read_work(path))

    edit.nb, edit.path = nb, path
    assert edit() == ["passed", "passed"]
    yield edit
    restart()


def statuses(work):
    return [exercise.status for exercise in work.exercises]


@pytest.mark.parametrize(
    ("cell", "right", "wrong"),
    [("sigmoid", "squash(net)", "squash(-net)"), ("helper", "1 +", "2 +"), ("constant", "1", "2")],
)
def test_an_edit_of_any_code_that_it_uses_takes_the_tick_and_undoing_it_returns_it(
    page, cell, right, wrong
):
    assert page(cell, right, wrong) == ["unchecked", "passed"]
    for work in read_own(page.path), read_work(json.loads(json.dumps(page.nb))):
        assert "✓sigmoid" not in shown(render(work, "html")[0], "html")
    assert check_stale(read_own(page.path))
    assert page() == ["failed", "passed"]
    assert page(cell, wrong, right) == ["passed", "passed"]


def test_comments_layout_and_code_that_it_does_not_use_leave_the_tick(page):
    page("helper", "return ONE / (", "# why\n\n    return ONE/(")
    assert page("constant", "unused = 5", "unused = 6\nnet_input = z = 2") == ["passed", "passed"]


def test_clearing_all_outputs_leaves_the_ticks(page):
    for cell in page.nb.cells:
        cell.outputs = []
    assert page() == ["passed", "passed"]
    assert "✓sigmoid" in shown(render(read_work(page.path), "html")[0], "html")
    nbformat.validate(nbformat.read(page.path, 4))


def test_submit_only_lists_a_stale_tick_and_check_runs_the_present_text(page):
    page("sigmoid", "squash(net)", "squash(net) + 0")
    submit(page.path)
    assert statuses(read_own(page.path)) == ["unchecked", "passed"]
    lk.checklist().check.click()
    assert page() == ["passed", "passed"]


def test_check_explains_a_full_width_sign(page):
    page("sigmoid", "squash(net)", "squash（net)")
    lk.checklist().check.click()
    assert page() == ["failed", "passed"]
    said = text("checks.full_width", line=2, sign="（", plain="(")
    assert said in page.path.read_text(encoding="utf-8")


def test_an_own_module_is_part_of_the_code_and_is_handed_in(page, tmp_path):
    (tmp_path / "mine.py").write_text(MODULE.replace("w[0]", "w[1]"), encoding="utf-8")
    assert statuses(read_own(page.path)) == ["passed", "unchecked"]
    check_stale(read_own(page.path))
    assert page() == ["passed", "failed"]
    (tmp_path / "mine.py").write_text(MODULE, encoding="utf-8")
    with zipfile.ZipFile(submit(page.path).path) as archive:
        assert archive.read("mine.py").decode() == MODULE
        alone = read_work(json.loads(archive.read("other/w.ipynb")))
    assert statuses(alone) == ["passed", "passed"]
    assert "defweighted" in shown(render(alone, "html")[0], "html")
    assert [status for status, _ in run_exercises(alone).values()] == ["passed", "passed"]


def test_a_cell_that_failed_before_its_def_earns_no_tick_from_the_older_function(tmp_path):
    wrong = "1 / 0\ndef sigmoid(net):\n    return net"
    nb = notebook_of(CELLS | {"net": wrong, "again": "lk.check(sigmoid)"})
    nb.cells[-2].metadata["tags"] = ["raises-exception"]
    student.run(nb, tmp_path)
    assert "✓" in nb.cells[-1].outputs[0].data["text/plain"]
    assert statuses(read_work(nb)) == ["unchecked"]


BORROWED = [
    "from labkit.course.report import checks\n"
    "def sample_epoch(*given):\n    return checks.sample_epoch(*given)\nlk.check(sample_epoch)",
    "from labkit.course.report.checks import sample_epoch\nlk.check(sample_epoch)",
    "from labkit.core import neuron\n"
    "def sigmoid(net):\n    return neuron.logistic(net)\nlk.check(sigmoid)",
]


@pytest.mark.parametrize("source", BORROWED)
def test_a_call_of_labkits_own_answer_does_not_pass_here_or_for_the_teacher(source, notebook):
    student.save(notebook_of({"own": source}), notebook)
    check_stale(work := read_own(notebook))
    (verdict,) = read_own(notebook).logbook.verdicts()
    ((status, message),) = run_exercises(work).values()
    assert status == verdict.value["status"] == "failed"
    assert saying("checks.borrowed").search(message) and message == verdict.value["message"]


def test_code_that_only_calls_what_it_was_given_passes():
    names = {}
    solved = student.build.notebook(student.LESSONS / "08_lab_report.md", "en", solved=True)
    for cell in solved.cells:
        if "exercise" in cell.metadata.get("tags", []):
            exec("import numpy as np\n" + cell.source.replace("lk.check", "id"), names)
    assert judge(names["train"]).status == "passed"


def test_an_old_tick_stands_for_the_code_saved_with_it_and_not_for_a_later_edit(tmp_path):
    path = unpack("student-0.2.0", tmp_path) / "08_lab_report.ipynb"
    nb = nbformat.read(path, 4)
    cell = next(cell for cell in nb.cells if cell.id == "08-momentum_step")
    cell.source = cell.source.replace("alpha *", "2 * alpha *")
    for _ in range(2):  # the page still shows the old line at each save
        student.save(deepcopy(nb), path)
        assert statuses(read_work(path)) == ["passed"] * 3 + ["unchecked"] * 3 + ["passed"]


def test_the_digest_is_the_same_under_every_version_of_python():
    cells = ["import numpy as np", "def f(x, k=2):\n    return [np.exp(-v) ** k for v in x[1:]]"]
    assert program_in_notebook("f", cells, {}).digest == "d601de09805953c3"
