"""The build: what students get, what the teacher gets, and what a malformed source is told."""

import re
from pathlib import Path

import nbformat
import pytest

from labkit.course.catalogue import exercises
from labkit.course.judging import judge, known_exercises
from labkit.messages import LANGUAGES
from lessons import build

every_source = pytest.mark.parametrize("source", build.sources(), ids=lambda path: path.stem)
every_lesson = pytest.mark.parametrize(
    "source", sorted(build.LESSONS.glob("0[1-79]_*.md")), ids=lambda path: path.stem
)
every_language = pytest.mark.parametrize("lang", LANGUAGES)
SOURCE = """\
::: text intro guide
@en
Hello
@zh
你好
@both
$$x$$

::: setup

::: exercise net
def net(x, w):
    ### BEGIN SOLUTION
    return w[0] + x @ w[1:]
    ### END SOLUTION

lk.check(net)

::: hint first
Add.

::: hint second
Multiply.

::: question why
Why?
@model
@en
Because.
@zh
因为。

::: checklist
"""


@pytest.fixture
def small(tmp_path, monkeypatch):
    """The one source of a course of its own."""
    monkeypatch.setattr(build, "LESSONS", tmp_path)
    monkeypatch.setattr(build, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.setattr(build, "TEACHERS", tmp_path / "teacher")
    source = tmp_path / "09_small.md"
    source.write_text(SOURCE, encoding="utf-8")
    return source


def cells(source, lang="en", solved=False):
    return {cell.id: cell.source for cell in build.notebook(source, lang, solved).cells}


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def committed(source, lang):
    return nbformat.read(build.NOTEBOOKS / lang / f"{source.stem}.ipynb", 4)


@every_source
def test_the_committed_notebooks_equal_their_source(source, capsys):
    assert build.main(["--check", source.stem]) == 0, capsys.readouterr().out


@every_language
def test_no_notebook_lacks_a_source(lang):
    built = sorted(path.stem for path in (build.NOTEBOOKS / lang).glob("*.ipynb"))
    assert built == [source.stem for source in build.sources()]


@every_source
def test_the_two_languages_have_the_same_valid_cells(source):
    notebooks = [committed(source, lang) for lang in LANGUAGES]
    for notebook in notebooks:
        nbformat.validate(notebook)
    english, chinese = ([(c.id, c.cell_type, c.metadata) for c in n.cells] for n in notebooks)
    assert english == chinese


@every_lesson
def test_the_two_languages_display_as_many_formulas(source):
    """A forgotten @both would leave a formula to the Chinese readers alone."""
    english, chinese = ({k: v.count("$$") for k, v in cells(source, x).items()} for x in LANGUAGES)
    assert english == chinese


@every_source
@every_language
def test_a_students_copy_holds_no_solution_and_no_model_answer(source, lang):
    given = "\n".join(cell.source for cell in committed(source, lang).cells)
    assert not re.search("SOLUTION|@model|Marking points|评分要点", given)
    for block in build.blocks(source):
        for paragraph in filter(None, block.body(lang, "model").split("\n\n")):
            assert paragraph not in given
        for _, solution in build.SOLUTION.findall(block.body(lang)):
            assert solution.strip() not in given


@every_lesson
@every_language
def test_a_lesson_has_an_exercise_hints_three_marked_questions_and_a_checklist(source, lang):
    notebook = build.notebook(source, lang, solved=True)
    assert tagged(notebook, "exercise") and tagged(notebook, "hint")
    answers = tagged(notebook, "solution")
    assert len(answers) >= 3
    assert all(re.search("Marking points|评分要点", answer.source) for answer in answers)
    assert tagged(notebook, "checklist") == notebook.cells[-1:]


@every_source
@every_language
@pytest.mark.parametrize(("solved", "status"), [(False, "undone"), (True, "passed")])
def test_an_exercise_is_undone_as_given_and_passes_once_solved(source, lang, solved, status):
    names = {}
    exec("import numpy as np; import labkit as lk", names)
    known = known_exercises(committed(source, lang).metadata)
    for cell in tagged(build.notebook(source, lang, solved), "exercise"):
        definition, name = re.match(r"(.*)lk\.check\(\s*(\w+)", cell.source, re.S).groups()
        exec(definition, names)
        verdict = judge(names[name], known=known)
        assert verdict.status == status, verdict.message


def test_every_check_belongs_to_one_exercise_of_the_course():
    names = [b.id for s in build.sources() for b in build.blocks(s) if b.kind == "exercise"]
    notebooks = [committed(source, "en") for source in build.sources()]
    with_trials = [name for each in notebooks for name in each.metadata.labkit.get("trials", {})]
    names.append("total_error")  # which the second edition's report checks
    assert sorted(names) == sorted([*exercises(), *with_trials])


def test_each_language_gets_its_own_lines_and_the_shared_ones(small):
    assert cells(small, "en")["09-intro"] == "Hello\n$$x$$"
    assert cells(small, "zh")["09-intro"] == "你好\n$$x$$"
    assert 'lk.setup(lang="zh"' in cells(small, "zh")["09-setup"]
    assert 'notebook="09_small.ipynb"' in cells(small, "zh")["09-setup"]


def test_cells_are_tagged_by_their_kind(small):
    tags = [tag for cell in build.notebook(small, "en").cells for tag in cell.metadata.tags]
    assert (
        " ".join(tags)
        == "guide setup exercise raises-exception hint hint question answer checklist"
    )


def test_only_the_solved_edition_has_the_solution_and_the_answer(small):
    given, solved = cells(small), cells(small, solved=True)
    assert given["09-net"].startswith("def net(x, w):\n    raise NotImplementedError  # ")
    assert solved["09-net"] in SOURCE and "return w[0] + x @ w[1:]" in solved["09-net"]
    assert solved["09-why-model"] == "**Model answer.** Because."
    assert "Because" not in "".join(given.values())
    assert given["09-why-question"] == "**Question 1.** Why?"


def optional_ids(source):
    return [cell.id[3:] for cell in tagged(build.notebook(source, "en"), "optional")]


def test_an_optional_section_ends_at_the_next_heading_of_its_level(small):
    sections = ["one\n## 1 A", "two optional\n## 2 B", "deep\n### 2.1 C", "words\nD", "three\n## 3"]
    small.write_text("".join(f"::: text {each}\n" for each in sections), encoding="utf-8")
    assert optional_ids(small) == ["two", "deep", "words"]
    assert cells(small)["09-two"] == "## 2 B (optional)"
    assert cells(small, "zh")["09-two"] == "## 2 B（选学）"


def test_an_optional_title_covers_all_but_the_setup_and_the_checklist(small):
    small.write_text("::: text title optional\n# Title\n" + SOURCE, encoding="utf-8")
    assert {name[3:] for name in cells(small)} - set(optional_ids(small)) == {"setup", "checklist"}


def test_one_optional_question_or_exercise_says_so_itself(small):
    source = re.sub("(::: (question|exercise) .*)", r"\1 optional", SOURCE)
    small.write_text(source, encoding="utf-8")
    assert optional_ids(small) == ["net", "why-question", "why-answer"]
    assert cells(small)["09-why-question"] == "**Question 1.** *(Optional)* Why?"
    assert cells(small)["09-net"].startswith("# Optional\ndef net")


def test_run_all_goes_on_past_the_cells_that_a_students_slip_can_break(small):
    more = '::: code uses\nprint(net)\n::: code other\nlk.net(name="net")\n'
    small.write_text(SOURCE + more, encoding="utf-8")
    marked = tagged(build.notebook(small, "en"), "raises-exception")
    assert [cell.id for cell in marked] == ["09-net", "09-uses"]


def test_a_notebook_names_its_edition(small):
    assert build.notebook(small, "zh").metadata.labkit.edition == 3


def test_hints_fold_away(small):
    given = cells(small)
    assert re.fullmatch(r"<details>\n<summary>Hint.*\n\nAdd.\n\n</details>", given["09-first"])
    assert "Another hint" in given["09-second"]


def test_a_source_saved_by_notepad_builds_the_same(small):
    before = cells(small, "zh")
    small.write_bytes(SOURCE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert cells(small, "zh") == before


def test_a_source_saved_as_gbk_is_told_to_be_utf8(small):
    small.write_bytes(SOURCE.encode("gbk"))
    with pytest.raises(build.SourceError, match=r"09_small\.md:5: not UTF-8"):
        build.blocks(small)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (SOURCE, "", "1: no cells"),
        ("::: text intro", "Stray\n::: text intro", "1: text before the first cell"),
        ("::: text intro", "::: txet intro", "1: cannot read"),
        ("::: text intro", "::: text 引言", "1: cannot read"),
        ("::: hint first", "::: hint first guide", "19: only text and code"),
        ("::: hint first", "::: hint first appendix", "19: only an exercise"),
        ("::: hint second", "::: hint first", "22: the id 'first' is taken by 09_small.md:19"),
        ("::: hint second", "::: hint why-answer", "25: the id 'why' is taken"),
        ("@zh\n你好", "@cn\n你好", "4: '@cn' is no marker"),
        ("@zh\n你好", "@zh 你好", "4: '@zh 你好' is no marker"),
        ("Add.", "Add.\n@model\nSecret", "21: '@model' is no marker"),
        ("Add.", "@en\nAdd.", "19: hint 'first' has nothing for @zh"),
        ("@zh\n因为。", "", "25: question 'why' has no model answer for @zh"),
        ("@model\n", "", "25: question 'why' has no model answer for @en"),
        ("lk.check(net)", "lk.check(other)", "11: exercise 'net' must end with"),
        ("    ### END SOLUTION\n", "", "11: exercise 'net': an exercise, and no other"),
        ("### BEGIN SOLUTION", "## begin solution", "11: exercise 'net': an exercise, and no"),
        ("::: exercise net", "::: code net", "11: code 'net': an exercise, and no other"),
    ],
)
def test_a_malformed_source_is_refused_with_its_line(small, old, new, complaint):
    small.write_text(SOURCE.replace(old, new), encoding="utf-8")
    with pytest.raises(build.SourceError, match=re.escape(f"09_small.md:{complaint}")):
        build.main([])
    assert not build.NOTEBOOKS.exists()


def test_check_names_missing_and_stale_notebooks_and_writes_nothing(small, capsys):
    assert build.main(["--check"]) == 1
    assert not build.NOTEBOOKS.exists()
    assert build.main(["09"]) == build.main(["--check"]) == 0
    capsys.readouterr()
    small.write_text(SOURCE.replace("你好", "您好"), encoding="utf-8")
    assert build.main(["--check"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert [str(Path("zh", "09_small.ipynb")) in line for line in lines] == [True, True]


def test_the_solved_edition_goes_to_its_own_folder(small):
    build.main([])
    teachers, students = (
        (folder / "zh" / "09_small.ipynb").read_text(encoding="utf-8")
        for folder in (build.TEACHERS, build.NOTEBOOKS)
    )
    assert "因为" in teachers and "因为" not in students


def test_an_unknown_lesson_is_named(small, capsys):
    with pytest.raises(SystemExit):
        build.main(["42"])
    assert "'42'" in capsys.readouterr().err
