"""The server extension on Jupyter Server's own contents manager, with no browser."""

import asyncio
import shutil
from types import SimpleNamespace

import nbformat
import pytest
from jupyter_server.services.contents.fileio import path_to_intermediate
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from nbformat.sign import MemorySignatureStore, NotebookNotary
from panels import save

import labkit as lk
from labkit.notebook.page.server import Keeper, _load_jupyter_server_extension
from labkit.notebook.records.outputs import WIDGET, live_output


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
    assert WIDGET not in saved and "Run All Cells" in saved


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
    shutil.copy(notebook, path_to_intermediate(str(notebook)))
    notebook.write_bytes(b'{"cells": [')
    with pytest.raises(lk.LabError, match=r"cut off.*Open it in JupyterLab"):
        lk.records(notebook)
    asyncio.run(contents.get(notebook.name))
    assert len(lk.records(notebook)) == 1


def test_opening_a_notebook_that_lacks_nothing_leaves_it_as_it_is(contents, page, notebook):
    save(notebook)
    before = notebook.stat().st_mtime_ns
    asyncio.run(contents.get(notebook.name))
    assert notebook.stat().st_mtime_ns == before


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
    _load_jupyter_server_extension(
        SimpleNamespace(web_app=SimpleNamespace(settings=settings), **parts)
    )
    made = settings["kernel_websocket_connection_class"](SimpleNamespace(set_nodelay=asked.append))
    assert (made.connect(), asked) == ("connected", [True])
