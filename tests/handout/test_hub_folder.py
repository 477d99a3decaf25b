"""A student's folder follows the hub's zip: a correction is applied, anything else only offered."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from wording import saying

from labkit.cli import main
from labkit.handout import hub, servers
from labkit.handout.folder import init
from labkit.handout.updating import update
from labkit.messages import LabError, text
from labkit.reading.own import read_own

LESSON, CORRECTION = "02_hebb.ipynb", "In one line."


@pytest.fixture
def course(hand_out):
    return hand_out()


@pytest.fixture
def student(course, editing, tmp_path):
    hub.prepare(folder := tmp_path / "labkit-work", course)
    with editing(folder / LESSON) as nb:
        nb.tagged("answer")[0].source = "Mine."
    return folder


@pytest.fixture
def correct(teacher, editing, hand_out):
    def pack_again(words=CORRECTION, **about):
        with editing(teacher / LESSON) as nb:
            nb.tagged("question")[0].source += f" {words}"
            nb.nb.metadata.labkit.update(about)
        return hand_out()

    return pack_again


def first_question(folder):
    question = read_own(folder / LESSON).questions[0]
    return question.prompt.source, [cell.source for cell in question.answer]


def is_corrected(folder):
    prompt, answer = first_question(folder)
    assert answer == ["Mine."]
    return prompt.endswith(CORRECTION)


def test_a_start_with_the_same_zip_changes_nothing_and_says_nothing(student, course):
    before = (student / LESSON).read_bytes()
    hub.prepare(student, course)
    assert (student / LESSON).read_bytes() == before
    assert not hub.news(student) and not hub.has_offer(student, course)


def test_corrections_are_applied_and_their_news_waits_until_it_is_read(student, course, correct):
    before = (student / LESSON).read_bytes()
    hub.prepare(student, correct("First."))
    hub.prepare(student, correct())
    hub.prepare(student, course)
    assert is_corrected(student) and not hub.has_offer(student, course)
    assert (student / "before-update" / LESSON).read_bytes() == before
    assert hub.news(student).count("Reworded") == 2
    hub.forget_news(student)
    assert not hub.news(student)


def test_a_new_edition_is_only_offered_and_once_taken_is_followed(student, course, correct):
    hub.prepare(student, correct(edition=99))
    assert not is_corrected(student) and hub.has_offer(student, course)
    hub.take(student, course)
    assert is_corrected(student) and "Reworded" in hub.news(student)
    hub.prepare(student, correct("Again."))
    assert first_question(student)[0].endswith("Again.")


def test_a_folder_of_labkits_own_course_is_only_offered_the_hubs(course, tmp_path):
    init(folder := tmp_path / "earlier", "en")
    before = {path: path.read_bytes() for path in folder.glob("*.ipynb")}
    hub.prepare(folder, course)
    assert {path: path.read_bytes() for path in folder.glob("*.ipynb")} == before
    assert hub.has_offer(folder, course)


def test_a_folder_that_took_another_zip_is_only_offered_the_hubs(student, course, correct):
    hubs = shutil.copy(course, course.with_name("hub.zip"))
    update(student, correct())
    hub.prepare(student, hubs)
    assert is_corrected(student) and hub.has_offer(student, hubs)


def test_a_correction_that_an_old_page_overwrote_comes_back(student, course, correct):
    old_page = (student / LESSON).read_bytes()
    hub.prepare(student, correct())
    (student / LESSON).write_bytes(old_page)
    assert hub.has_offer(student, course)
    hub.prepare(student, course)
    assert is_corrected(student) and not saying("handout.both_changed").search(hub.news(student))


def test_a_required_notebook_that_was_deleted_comes_back(student, course):
    (student / LESSON).unlink()
    hub.prepare(student, course)
    assert first_question(student)[1] == []


def test_a_zip_that_is_half_copied_changes_nothing(student, course, correct, tmp_path):
    course.write_bytes(correct().read_bytes()[:-100])
    for folder in student, tmp_path / "new":
        with pytest.raises(LabError, match=saying("handout.unreadable_course")):
            hub.prepare(folder, course)
    assert not is_corrected(student) and not (tmp_path / "new").exists()


@contextmanager
def served(folder):
    code = "import sys, pathlib; from labkit.handout.servers import note_server;"
    code += "note_server(pathlib.Path(sys.argv[1])); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, folder], **pipes) as server:
        server.stdout.readline()
        yield
        server.kill()


def test_update_waits_for_the_server_but_not_for_its_crash_or_a_copy(student, correct, capsys):
    options = ["--course", str(correct())]
    with served(student):
        assert main(["update", str(student), *options]) == 1
        assert text("cli.close_first", path=student) in capsys.readouterr().err
        assert not is_corrected(student)
        copy = shutil.copytree(student, student.with_name("copy"))
        assert main(["update", str(copy), *options]) == 0
    assert main(["update", str(student), *options]) == 0 and is_corrected(student)


def test_a_process_that_inherited_a_servers_id_is_no_server(student):
    with served(student):
        [note] = (student / servers.NOTES).iterdir()
        assert note.name != str(os.getpid()) and servers.is_served(student)
        said = json.loads(note.read_bytes())
        note.write_bytes(json.dumps(said | {"time": said["time"] - 3600}).encode())
        assert not servers.is_served(student)
