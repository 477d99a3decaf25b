"""Jupyter Server empties a notebook's file and then writes it. Its own writer does so here."""

import shutil
import threading
import time
import zipfile
from contextlib import contextmanager

import pytest
from jupyter_server.services.contents.fileio import atomic_writing, path_to_intermediate
from panels import save

import labkit as lk
from labkit.notebook.records import journal, outputs
from labkit.notebook.submit import submit


@pytest.fixture
def recorded(notebook):
    """With one record, which only the notebook's file holds."""
    panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=50), name="first")
    panel.record()
    panel.wait()
    save(notebook)
    shutil.rmtree(journal.folder_of(notebook))
    return notebook


@contextmanager
def slow_save(path, content):
    emptied = threading.Event()

    def write():
        with atomic_writing(str(path), text=False) as file:
            emptied.set()
            time.sleep(0.5)
            file.write(content)

    saver = threading.Thread(target=write)
    saver.start()
    emptied.wait()
    yield
    saver.join()


def test_records_are_read_once_the_save_has_ended(recorded):
    with slow_save(recorded, recorded.read_bytes()):
        assert len(lk.records(recorded)) == 1


def test_handing_in_packs_what_the_save_is_writing(recorded):
    newer = recorded.read_bytes().replace(b"lk.explore(data", b"lk.explore(new_words")
    with slow_save(recorded, newer):
        done = submit(recorded.parent)
    with zipfile.ZipFile(done.path) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".ipynb"))
        assert b"new_words" in archive.read(name)


def test_the_logbook_has_the_saved_records_without_waiting(recorded):
    content = recorded.read_bytes()
    with atomic_writing(str(recorded), text=False) as file:
        assert len(journal.on_disk(recorded).records()) == 1
        file.write(content)


def test_a_save_that_a_crash_cut_off_is_named(recorded, monkeypatch):
    monkeypatch.setattr(outputs, "SAVE_SECONDS", 0.1)
    shutil.copy(recorded, path_to_intermediate(str(recorded)))
    recorded.write_bytes(b"")
    with pytest.raises(lk.LabError, match=r"cut off.*Open it in JupyterLab"):
        lk.records(recorded)
