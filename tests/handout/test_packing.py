"""Students get the teacher's changes, and nothing of the teacher's trial run."""

import io
import json
import shutil
import sys
import zipfile
from argparse import Namespace
from pathlib import Path

import nbformat
import pytest
from releases import unpacked
from wording import saying

from labkit.cli import main
from labkit.handout import commands
from labkit.handout.course import installed, packed
from labkit.handout.folder import add_solutions, init
from labkit.handout.packing import pack
from labkit.handout.updating import update
from labkit.messages import LabError, text
from labkit.messages.wording import short
from labkit.reading.own import read_own
from labkit.reading.required_file import required_in
from labkit.reading.tasks import missing

RELEASED = unpacked("work-0.1.0")
LESSON = "02_hebb.ipynb"
OWN_EXERCISE = "def twice(x):\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION"


def everything(files):
    return b"".join(name.encode() + content for name, content in files.items()).decode()


def start(folder, course=None):
    commands.open_folder(Namespace(folder=folder, lang=None, course=course, teacher=False))
    return sorted(path.name[:2] for path in folder.glob("*.ipynb"))


def test_a_finished_trial_run_packs_to_the_blank_course(tmp_path):
    shutil.copytree(RELEASED / "zh", tmp_path, dirs_exist_ok=True)
    shutil.copy(RELEASED / "en" / LESSON, tmp_path)
    shutil.copy(RELEASED / "course" / "required.toml", tmp_path)
    files = pack(tmp_path, run=False).files
    for name in f"en/{LESSON}", "zh/08_lab_report.ipynb":
        made = nbformat.reads(files[Path(name).name].decode(), 4)
        nbformat.validate(made)
        released = nbformat.read(RELEASED / "course" / name, 4).cells
        for cell in made.cells:  # the first edition let a student's slip end Run All
            if "raises-exception" in (tags := cell.metadata.get("tags", [])):
                tags.remove("raises-exception")
            if not tags:
                cell.metadata.pop("tags", None)
        assert made.cells == released
    assert [
        w for w in ("张三", "00123", "Student A", "student.json") if w in everything(files)
    ] == []


def test_answers_that_an_update_moved_to_the_end_are_not_packed(tmp_path):
    shutil.copy(RELEASED / "en" / "08_lab_report.ipynb", tmp_path)
    update(tmp_path)
    assert "0001" not in everything(pack(tmp_path, run=False).files).replace(".0001", "")


def test_no_answer_solution_or_other_file_of_the_teachers_is_packed(teacher, editing):
    with editing(teacher / LESSON) as nb:
        setup, exercise = nb.tagged("setup")[0], nb.tagged("exercise")[0]
        setup.source = setup.source.replace('name=""', "name = 'SECRET'").replace('""', "123456")
        first, second = nb.tagged("answer")[:2]
        first.source += " SECRET"
        nb.add(nb.add(first, "# SECRET"), "print('SECRET')", code=True)
        second.source = "![SECRET](attachment:a.png)"
        second.attachments = {"a.png": {"image/png": "SECRET"}}
        exercise.source = exercise.source.replace("raise NotImplementedError", "return 'SECRET'")
        nb.add(exercise, exercise.source, code=True)
        nb.add(exercise, OWN_EXERCISE, "exercise", code=True)
        nb.add(nb.cells[0], "SECRET", "solution")
        nb.add(nb.cells[0], "See ![](pictures/my%20net.png), 数据在mine.csv中。")
        nb.nb.metadata["authors"] = ["SECRET"]
    shutil.copy(teacher / LESSON, teacher / "02_hebb-Copy1.ipynb")
    (teacher / "pictures").mkdir()
    for name in ("answers.md", "02_hebb.pdf", "ine.csv", ".labkit/last-student.json"):
        (teacher / name).write_bytes(b"SECRET")
    for name in ("mine.csv", "pictures/my net.png"):
        (teacher / name).write_bytes(b"1")
    made = pack(teacher, run=False)
    assert "SECRET" not in everything(made.files) and "123456" not in everything(made.files)
    assert {"mine.csv", "pictures/my net.png", "table1.csv"} < set(made.course)
    assert "def twice" in everything(made.course) and "answers.md" in made.notes[-1]


MARKED = nbformat.read(Path(__file__).parents[1] / "inputs" / "solution-markers.ipynb", 4).cells


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        *((MARKED[i].cell_type, MARKED[i].source) for i in (1, 4, 5)),
        ("markdown", "Why?\n<!-- begin solution -->\nSECRET\n<!-- end solution -->"),
    ],
)
def test_a_marked_solution_is_stripped_from_any_cell(teacher, editing, kind, source):
    with editing(teacher / LESSON) as nb:
        added = nb.add(nb.cells[0], source, code=kind == "code")
    made = pack(teacher, run=False).files
    cell = next(c for c in nbformat.reads(made[LESSON].decode(), 4).cells if c.id == added.id)
    assert "SECRET" not in everything(made) and cell.source.startswith(source.split("\n")[0])
    if kind == "code":
        compile(cell.source, "cell", "exec")


def test_a_solution_that_cannot_be_stripped_is_refused_by_its_place(teacher, editing):
    with editing(teacher / LESSON) as nb:
        nb.add(nb.cells[0], MARKED[3].source, code=True)
    with pytest.raises(LabError, match=r"02_hebb.*def one\(x\)"):
        pack(teacher, run=False)
    with editing(teacher / LESSON) as nb:
        nb.cells[1].source = "import helpers"
    (teacher / "helpers.py").write_text(OWN_EXERCISE, encoding="utf-8")
    with pytest.raises(LabError, match=r"helpers\.py"):
        pack(teacher, run=False)


@pytest.mark.parametrize("answer", ["*SECRET*", "(SECRET)", "【SECRET】"])
def test_a_model_answer_of_one_line_is_no_placeholder(teacher, editing, answer):
    with editing(teacher / LESSON) as nb:
        nb.tagged("answer")[0].source = answer
        nb.add(
            nb.add(nb.tagged("answer")[-1], "**Question 12.** Why?", "question"), answer, "answer"
        )
    assert "SECRET" not in everything(pack(teacher, run=False).files)


def test_links_to_dropped_lessons_and_questions_out_of_order_are_listed(teacher, editing):
    with editing(teacher / LESSON) as nb:
        question = nb.add(nb.cells[0], "**Question 12.** Why?", "question")
        nb.add(question, text("lesson.answer_here"), "answer")
    notes = "\n".join(pack(teacher, run=False).notes)
    assert text("handout.dead_link", lesson="08_lab_report.ipynb") in notes
    assert text("handout.dead_link", lesson=LESSON) not in notes
    assert text("handout.misnumbered", number=1, earlier=12) in notes


@pytest.mark.parametrize("skip", [True, False])
def test_a_required_lesson_that_is_left_with_no_task_is_listed(tmp_path, skip):
    init(tmp_path, "en")
    with (tmp_path / "required.toml").open("a", encoding="utf-8") as file:
        file.write("\n[notebooks.07_generalisation]\n")
        file.write("skip_optional = true\n" if skip else "")
    notes = "\n".join(pack(tmp_path, run=False).notes)
    assert (text("handout.nothing_asked", lesson="07_generalisation") in notes) == skip


def test_an_aim_with_an_unknown_part_and_a_question_with_no_aim_are_listed(teacher):
    with (teacher / "required.toml").open("a", encoding="utf-8") as file:
        file.write('[aims.1]\nparts = ["nonesuch"]\n')
    notes = "\n".join(pack(teacher, run=False).notes)
    assert text("grading.unknown_aim_parts", names="nonesuch") in notes
    assert saying("handout.no_aim", number=1).search(notes)


def test_the_students_checklist_and_start_follow_the_adapted_course(
    teacher, editing, hand_out, tmp_path
):
    with editing(teacher / LESSON) as nb:
        del nb.cells[(gone := nb.cells.index(nb.tagged("question")[0])) : gone + 2]
        first, second, *_ = slots = nb.tagged("answer")
        first.source, first.metadata.tags = "（请在此作答）", ["answer", "template"]
        second.source, second.metadata.tags = "| η | E |\n|-|-|\n| | |", ["answer", "template"]
        nb.add(nb.add(slots[-1], "**Question 12.** Why?", "question"), "*Say why.*", "answer")
    with zipfile.ZipFile(hand_out()) as archive:
        archive.extractall(tmp_path / "unzipped")
    for folder, course in (
        (tmp_path / "unzipped" / teacher.name, None),
        (tmp_path / "new", hand_out()),
    ):
        assert start(folder, course) == ["00", "02"]
        work = read_own(folder / LESSON)
        assert [q.number for q in work.questions] == [*range(2, len(slots) + 2), 12]
        assert not work.loose and not any(q.answer for q in work.questions)
        assert "（请在此作答）" in [cell.source for cell in work.original]
        assert (
            sum("uestion" in task.what for task in missing(work, required_in(folder)))
            == len(slots) + 1
        )
    (folder / LESSON).unlink()
    assert start(folder) == ["00", "02"] and read_own(folder / LESSON).questions[-1].number == 12


def test_a_deleted_lesson_comes_back_with_init_but_not_with_start(teacher, capsys):
    assert start(teacher) == ["00", "02"] and "labkit init" in capsys.readouterr().out
    assert init(teacher, "en") == 8


def test_start_offers_a_corrected_course(teacher, editing, hand_out, tmp_path, monkeypatch):
    start(student := tmp_path / "student", hand_out())
    with editing(teacher / LESSON) as nb:
        nb.cells[0].source += " CORRECTED"
    for keys, arrived in ("n\n", False), ("\n", True):
        monkeypatch.setattr(sys, "stdin", terminal := io.StringIO(keys))
        terminal.isatty = lambda: True
        start(student, hand_out())
        assert (b"CORRECTED" in (student / LESSON).read_bytes()) == arrived


def test_a_copy_under_a_new_number_is_the_teachers_own_lesson(teacher):
    shutil.copy(teacher / LESSON, teacher / "09_mine.ipynb")
    mine = pack(teacher, run=False).course["09_mine.ipynb"]
    assert (
        json.loads(mine)["metadata"]["labkit"]["lesson"] == "09_mine"
        and LESSON.encode() not in mine
    )


def test_every_fault_is_named_at_once(teacher, editing):
    with (teacher / "required.toml").open("a", encoding="utf-8") as file:
        file.write("[notebooks.05_backprop]\n")
    with editing(teacher / LESSON) as nb:
        nb.cells.remove(nb.tagged("answer")[0])
        nb.cells.remove(nb.tagged("question")[2])
        next(c for c in nb.cells if 'demo("hebb_own"' in c.source).source = 'lk.demo("hebb_memory")'
    with pytest.raises(LabError) as refusal:
        pack(teacher, run=False)
    named = ("05_backprop", "'hebb_own'", "'hebb_memory'")
    assert [words for words in named if words not in str(refusal.value)] == []
    assert refusal.match(saying("handout.no_slot")) and refusal.match(saying("handout.no_question"))


def test_a_name_or_a_solution_that_cannot_be_taken_out_is_refused(teacher, editing):
    with editing(teacher / LESSON) as nb:
        nb.add(nb.cells[0], "def twice(x):\n    return 2 * x", "exercise", code=True)
    with pytest.raises(LabError, match=saying("handout.own_solution", name=LESSON)):
        pack(teacher, run=False)
    with editing(teacher / LESSON) as nb:
        del nb.cells[1]
        nb.tagged("setup")[0].source = 'lk.setup("en", "Teacher A")'
    with pytest.raises(LabError, match=saying("handout.name_stays", name=LESSON)):
        pack(teacher, run=False)


def test_the_notebooks_are_run_as_a_student_will_get_them(teacher, editing, capsys):
    (teacher / "00_welcome.ipynb").unlink()
    solved = nbformat.read(RELEASED / "en" / LESSON, 4)
    solution = next(cell.source for cell in solved.cells if cell.id == "02-hebb_update")
    with editing(teacher / LESSON) as nb:
        exercise, panel = nb.tagged("exercise")[0], next(c for c in nb.cells if "_own" in c.source)
        exercise.source = f"# raise NotImplementedError\n{solution}"
        nb.cells[:] = [nb.tagged("setup")[0], panel, exercise]
        nb.add(exercise, "open('un' + 'named.csv')", code=True)
    (teacher / "unnamed.csv").touch()
    assert main(["pack", str(teacher)]) == 1
    said = capsys.readouterr().err
    assert "FileNotFoundError" in said and "hebb_update passes" in said
    assert not teacher.with_suffix(".zip").exists()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_labkits_own_course_packs_unchanged(tmp_path, lang):
    init(tmp_path, lang)
    made = pack(tmp_path, run=False)
    assert made.notes == [] and made.course.keys() == installed(lang).keys()
    for path in tmp_path.glob("*.ipynb"):
        assert nbformat.reads(made.course[path.name].decode(), 4) == nbformat.read(path, 4)


@pytest.mark.slow
def test_a_course_that_runs_is_written_beside_its_folder(teacher):
    assert main(["pack", str(teacher)]) == 0
    assert set(packed(teacher.with_suffix(".zip"))) == {p.name for p in teacher.glob("[!.]*")}


@pytest.mark.parametrize("name", ["c/.labkit/course/../../a.txt", "c/.labkit/course//a"])
def test_a_zip_writes_nothing_outside_the_folder(hand_out, tmp_path, name):
    with zipfile.ZipFile(path := hand_out(), "a") as archive:
        archive.writestr(name, "")
    with pytest.raises(LabError, match=saying("handout.bad_name")):
        init(tmp_path / "student", "en", path)
    assert not (tmp_path / "student").exists()


def test_what_is_no_packed_course_is_named(teacher, hand_out, tmp_path):
    by_hand = Path(shutil.make_archive(tmp_path / "by hand", "zip", teacher))
    for path, key in (
        (teacher, "handout.not_packed"),
        (by_hand, "handout.not_packed"),
        (tmp_path / "x", "handout.no_such_course"),
    ):
        with pytest.raises(LabError, match=saying(key, path=path)):
            packed(path)
    by_hand.write_bytes(hand_out().read_bytes()[:-200])
    with pytest.raises(LabError, match=saying("handout.unreadable_course")):
        packed(by_hand)


def refusal_of(teacher, run=True):
    with pytest.raises(LabError) as refusal:
        pack(teacher, run)
    return str(refusal.value)


def test_a_missing_weight_a_bad_logo_and_unknown_points_are_refused(teacher):
    rules = (teacher / "required.toml").read_text(encoding="utf-8").replace("exercises = 0, ", "")
    rules += '[cover]\nlogo = "logo.png"\n[points]\nnowhere = 5\n'
    (teacher / "required.toml").write_text(rules, encoding="utf-8")
    (teacher / "logo.png").write_bytes(b"no picture")
    said = refusal_of(teacher, run=False)
    assert text("handout.unweighted", parts="exercises") in said and "nowhere" in said
    assert text("handout.bad_logo", name="logo.png") in said


def test_a_question_that_has_outgrown_its_model_answer_is_named_until_that_changes(
    teacher, editing, hand_out
):
    assert add_solutions(teacher) == [] and pack(teacher, run=False).notes == dead_links(teacher)
    with editing(teacher / LESSON) as nb:
        question = nb.tagged("question")[0]
        question.source += " Twice."
    words = short(" ".join(question.source.split()), 50)
    named = text("handout.in_file", name=LESSON, what=text("handout.model_unchanged", words=words))
    hand_out()
    assert named in pack(teacher, run=False).notes
    with editing(teacher / LESSON) as nb:
        nb.tagged("solution")[0].source += " Double."
    assert named not in pack(teacher, run=False).notes


def dead_links(teacher):
    notes = pack(teacher, run=False).notes
    return [note for note in notes if saying("handout.dead_link").search(note)]


def test_only_teacher_writes_solutions_and_only_over_untouched_notebooks(tmp_path, editing):
    assert main(["init", str(tmp_path), "--lang", "zh"]) == 0
    everywhere = (path.read_bytes() for path in tmp_path.rglob("*.ipynb"))
    assert not any(b"SOLUTION" in content or b'"solution"' in content for content in everywhere)
    with editing(tmp_path / LESSON) as nb:
        nb.cells[0].source += " Mine."
    assert add_solutions(tmp_path) == [LESSON] and b"Mine." in (tmp_path / LESSON).read_bytes()
    solved = [p for p in tmp_path.rglob("*.ipynb") if b"SOLUTION" in p.read_bytes()]
    assert len(solved) > 5 and {path.parent for path in solved} == {tmp_path}
    assert main(["start", "--teacher"]) == 1


def test_a_course_whose_exercises_or_requirements_cannot_be_done_is_refused(teacher, editing):
    add_solutions(teacher)
    with (teacher / "required.toml").open("a", encoding="utf-8") as file:
        file.write("mine = { settings = { eta = 0.5 } }\nmovable = { settings = { eta = 0.5 } }\n")
    panel = "lk.explore(lk.load('xor'), lk.Settings(max_epochs=9), [{!r}], {!r})".format
    with editing(teacher / LESSON) as nb:
        exercise, last = nb.tagged("exercise")[0], nb.cells[-2]
        exercise.source = exercise.source.replace(
            "### BEGIN SOLUTION", "### BEGIN SOLUTION\n    return 7"
        )
        nb.add(last, panel("alpha", "mine"), code=True)
        nb.add(last, panel("eta", "movable"), code=True)
        nb.add(last, OWN_EXERCISE + "\nlk.check(twice, trials=[1, 2])", code=True)
    said = refusal_of(teacher)
    assert saying("handout.wrong_solution", name="hebb_update").search(said)
    assert saying("checks.trials_form").search(said)
    assert "'mine'" in said and "'movable'" not in said


def test_a_search_that_no_slider_can_end_is_refused(teacher, editing):
    with (teacher / "required.toml").open("a", encoding="utf-8") as file:
        file.write('mine = { shows = ["missed", "saturated"] }\nfair = { shows = ["saturated"] }\n')
    panel = "lk.explore(lk.load('iris'), lk.Settings(max_epochs=9), [{!r}], {!r})".format
    with editing(teacher / LESSON) as nb:
        nb.add(nb.cells[-2], panel("alpha", "mine"), code=True)
        nb.add(nb.cells[-2], panel("init", "fair"), code=True)
    said = refusal_of(teacher)
    assert "'mine'" in said and text("requirements.find_saturated") in said and "'fair'" not in said


def test_an_exercise_with_a_copied_tag_and_no_trials_is_refused(teacher, editing):
    with editing(teacher / LESSON) as nb:
        unchecked = "def twice(x):\n    raise NotImplementedError\nlk.check(twice)"
        nb.add(nb.cells[-2], unchecked, "exercise", code=True)
    assert text("handout.no_check", exercise="twice") in refusal_of(teacher)
