"""The server extension on Jupyter Server's own contents manager, with no browser."""

import asyncio
import os
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from desk import short_report
from jupyter_server.services.contents.fileio import copy2_safe, path_to_intermediate
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from nbformat.sign import MemorySignatureStore, NotebookNotary
from panels import press, save
from tornado.web import HTTPError
from wording import saying

import labkit as lk
from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.page.keeper import Keeper
from labkit.notebook.page.server import _load_jupyter_server_extension
from labkit.storage.saved_outputs import WIDGET, live_output, logbook_of
from labkit.storage.student import Student, student_of


@pytest.fixture
def contents(notebook):
    made = AsyncLargeFileManager(root_dir=str(notebook.parent))
    made.notary = NotebookNotary(secret=b"test", store_factory=MemorySignatureStore)
    failed = SimpleNamespace(exception=lambda *said: pytest.fail(str(said)))
    Keeper(SimpleNamespace(contents_manager=made, event_logger=made.event_logger, log=failed))
    return made


@pytest.fixture
def page(notebook):
    """The notebook as a page has it, before a record that only the journal has."""
    content = nbformat.read(notebook, 4)
    content.cells.append(nbformat.v4.new_code_cell("from labkit import explore"))
    nbformat.write(content, notebook)
    lk.explore(lk.load("table1"), lk.Settings(max_epochs=50), name="first").record()
    return content


def saving(contents, page, name="work.ipynb"):
    return contents.save({"type": "notebook", "content": nbformat.from_dict(page)}, name)


def test_a_save_takes_in_the_journal_and_leaves_out_the_widget(contents, page, notebook):
    page.cells[0].outputs = [nbformat.from_dict(live_output("first", {"model_id": "1"}))]
    asyncio.run(saving(contents, page))
    assert len(lk.records(notebook)) == 1
    saved = notebook.read_text(encoding="utf-8")
    assert WIDGET not in saved and text("page.wake") in saved


def test_two_saves_at_once_leave_a_whole_file_at_every_moment(contents, page, notebook):
    longer = nbformat.from_dict(page)
    longer.cells.append(nbformat.v4.new_markdown_cell("words " * 200_000))

    async def race():
        saves = asyncio.gather(*(saving(contents, each) for each in [page, longer] * 4))
        while not saves.done():
            nbformat.reads(notebook.read_text(encoding="utf-8"), 4)
            await asyncio.sleep(0)
        await saves

    asyncio.run(race())
    assert len(lk.records(notebook)) == 1


def test_opening_after_a_save_that_was_cut_off_brings_back_every_record(contents, page, notebook):
    copy2_safe(notebook, path_to_intermediate(str(notebook)))
    notebook.write_bytes(b'{"cells": [')
    with pytest.raises(lk.LabError, match=saying("records.save_cut_off")):
        lk.records(notebook)
    asyncio.run(contents.get(notebook.name))
    assert len(lk.records(notebook)) == 1


def test_opening_a_notebook_that_lacks_nothing_leaves_it_as_it_is(contents, page, notebook):
    save(notebook)
    before = notebook.stat().st_mtime_ns
    asyncio.run(contents.get(notebook.name))
    assert notebook.stat().st_mtime_ns == before


def test_a_second_tab_sees_an_unsaved_record_and_the_first_tabs_file_stays(
    contents, page, notebook
):
    opening(contents)
    before = notebook.read_bytes()
    lk.explore(lk.load("table1"), lk.Settings(max_epochs=60), name="first").record()
    assert len(logbook_of(opening(contents)).records()) == 2
    assert notebook.read_bytes() == before


def test_the_journal_follows_a_rename(contents, page, notebook):
    async def rename_and_open():
        await contents.rename(notebook.name, "新 名字.ipynb")
        await contents.event_logger.gather_listeners()
        await contents.get("新 名字.ipynb")

    asyncio.run(rename_and_open())
    assert len(lk.records(notebook.with_name("新 名字.ipynb"))) == 1


def test_a_kernels_socket_holds_no_message_back(contents):
    class Connection:
        def __init__(self, websocket_handler):
            self.websocket_handler = websocket_handler

        def connect(self):
            return "connected"

    settings, asked = {"kernel_websocket_connection_class": Connection}, []
    parts = {"contents_manager": contents, "event_logger": contents.event_logger, "log": None}
    parts["io_loop"] = SimpleNamespace(add_callback=lambda callback: None)
    _load_jupyter_server_extension(
        SimpleNamespace(web_app=SimpleNamespace(settings=settings), **parts)
    )
    made = settings["kernel_websocket_connection_class"](SimpleNamespace(set_nodelay=asked.append))
    assert (made.connect(), asked) == ("connected", [True])


def opening(contents, name="work.ipynb"):
    return asyncio.run(contents.get(name))["content"]


def test_what_the_server_tells_the_page_is_neither_saved_nor_costs_trust(contents, page, notebook):
    asyncio.run(saving(contents, opened := opening(contents)))
    assert "signature" in opened.metadata and b"signature" not in notebook.read_bytes()
    asyncio.run(contents.trust_notebook(notebook.name))
    assert contents.notary.check_signature(nbformat.read(notebook, 4))


def test_overwrite_keeps_the_displaced_file_and_takes_nothing_from_it(contents, page, notebook):
    first, second = opening(contents), opening(contents)
    lk.explore(lk.load("table1"), lk.Settings(max_epochs=60), name="first").record()
    second.cells.append(nbformat.v4.new_markdown_cell("The second tab's sentence."))
    for _ in range(2):
        asyncio.run(saving(contents, second))
    assert list(notebook.parent.glob("*.ipynb")) == [notebook]
    displaced = notebook.read_bytes()
    for _ in range(2):
        asyncio.run(saving(contents, first))
    (copy,) = notebook.parent.glob("work (replaced *).ipynb")
    assert copy.read_bytes() == displaced
    assert (len(lk.records(copy)), len(lk.records(notebook))) == (2, 1)


def test_of_two_tabs_that_save_at_the_same_moment_neither_loses_a_sentence(
    contents, page, notebook
):
    tabs = {words: opening(contents) for words in ("First tab.", "Second tab.")}
    for words, tab in tabs.items():
        tab.cells.append(nbformat.v4.new_markdown_cell(words))

    async def race():
        await asyncio.gather(*(saving(contents, tab) for tab in tabs.values()))

    asyncio.run(race())
    kept = {nbformat.read(path, 4).cells[-1].source for path in notebook.parent.glob("*.ipynb")}
    assert kept == tabs.keys()


def test_a_notebook_renamed_onto_a_deleted_one_stays_as_it_is(contents, page, notebook):
    async def swap():
        await contents.copy(notebook.name, "copy.ipynb")
        panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=60), name="first")
        press(panel, "Remove")
        notebook.unlink()
        await contents.rename("copy.ipynb", notebook.name)
        await contents.event_logger.gather_listeners()

    asyncio.run(swap())
    asyncio.run(saving(contents, opening(contents)))
    assert len(lk.records(notebook)) == len(session.logbook().records()) == 1


def test_a_blank_cover_is_offered_the_folders_last_and_stays_blank(contents, notebook):
    short_report(notebook.with_name("report.ipynb"), r"A \"B\"", "0001")
    short_report(notebook, "", "")
    opened = opening(contents)
    assert student_of(opened) == Student()
    opened.cells[0].source = opened.metadata.signature["cover"]["filled"]
    assert student_of(opened) == Student('A "B"', "0001")
    assert opening(contents, "report.ipynb").metadata.signature["cover"] is None


@pytest.fixture
def deny(monkeypatch):
    """Make a path read-only. The tests may run as root, whom no permission stops."""
    access, denied = os.access, []
    monkeypatch.setattr(
        os, "access", lambda p, mode: access(p, mode) and (mode != os.W_OK or Path(p) not in denied)
    )
    return denied.append


def fsync_as_on_windows(descriptor):
    """Windows cannot flush a file that was opened for reading alone."""
    os.write(descriptor, b"")


@pytest.mark.parametrize("fsync", [os.fsync, fsync_as_on_windows], ids=["here", "Windows"])
def test_a_read_only_notebook_opens_unchanged_and_is_not_saved_over(
    contents, page, notebook, deny, monkeypatch, fsync
):
    monkeypatch.setattr(os, "fsync", fsync)
    deny(notebook)
    before = notebook.read_bytes()
    with pytest.raises(HTTPError) as refusal:
        asyncio.run(saving(contents, opening(contents)))
    assert refusal.value.status_code == 403 and notebook.read_bytes() == before


@pytest.mark.parametrize("reason", ["read-only folder", "use_atomic_writing"])
def test_the_file_is_written_in_place_where_jupyter_would(contents, page, notebook, deny, reason):
    if reason == "use_atomic_writing":
        contents.use_atomic_writing = False
    else:
        deny(notebook.parent)
    inode = notebook.stat().st_ino
    asyncio.run(saving(contents, page))
    assert notebook.stat().st_ino == inode and len(lk.records(notebook)) == 1
