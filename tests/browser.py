"""Real JupyterLab in Chromium, on loopback, with every other request blocked.

To look at a notebook:  python tests/browser.py NOTEBOOK.ipynb FOLDER_FOR_SCREENSHOTS
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None
)
PATIENCE = int(os.environ.get("PATIENCE", 120))  # seconds: a busy machine is no failure
expect.set_options(timeout=PATIENCE * 1000)


def until(condition, what="the condition", pause=0.1):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(pause)
    return found


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=quiet, ignore_default_args=["--hide-scrollbars"]
        )
        yield browser
        browser.close()


class Lab:
    """A server on `folder`, by plain `jupyter lab` or, given a language, by `labkit start`.

    With `program="notebook"` it is Notebook 7. `python` is that of another environment.
    """

    def __init__(
        self, browser, folder, start_lang=None, program="jupyterlab", plugin=True, python=None
    ):
        self.program, self.plugin, self.python = program, plugin, python
        self.browser, self.folder, self.start_lang = browser, Path(folder), start_lang
        self.home = Path(tempfile.mkdtemp())
        self.outside, self.errors = [], []
        self.page = self.port = None
        self.options = []  # more for the server

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if self.page:
            self.page.context.close()
        self.kill()
        shutil.rmtree(self.home, ignore_errors=True)

    def start(self):
        """After `kill`, at the same address and with a new token, as for a student."""
        if not self.port:
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", 0))
                self.port = probe.getsockname()[1]
        port, self.token = self.port, uuid.uuid4().hex
        self.url = f"http://127.0.0.1:{port}"
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
        options += [f"--IdentityProvider.token={self.token}", "--LabApp.expose_app_in_browser=True"]
        options += ["--JupyterNotebookApp.expose_app_in_browser=True"]
        options += ["--ServerApp.jpserver_extensions=jupyter_lsp=False"]  # it is slow to start
        if self.start_lang:
            command = ["labkit", "start", str(self.folder), "--lang", self.start_lang, "--"]
        else:
            command = [self.program, str(self.folder), "--LabApp.extension_manager=readonly"]
            news = self.home / "config/lab/user-settings/@jupyterlab/apputils-extension"
            news.mkdir(parents=True, exist_ok=True)
            (news / "notification.jupyterlab-settings").write_bytes(b'{"fetchNews": "false"}')
        if not self.plugin:
            (self.home / "config/labconfig").mkdir(parents=True, exist_ok=True)
            off = b'{"disabledExtensions": {"labkit": true}}'
            (self.home / "config/labconfig/page_config.json").write_bytes(off)
        own = {
            f"JUPYTER_{n.upper()}_DIR": str(self.home / n) for n in ("config", "data", "runtime")
        }
        if self.python:
            own |= dict.fromkeys(["PYTHONPATH", "JUPYTER_PATH", "JUPYTER_CONFIG_PATH"], "")
        with (self.home / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.python or sys.executable, "-P", "-m", *command, *options, *self.options],
                env=os.environ | own,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def answers():
            assert self.process.poll() is None, self.log()
            with suppress(OSError):
                return self.api("status")

        until(answers, "the server")

    def log(self):
        return (self.home / "log").read_text(encoding="utf-8", errors="replace")

    def api(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}/api/{path}?token={self.token}") as response:
            return json.load(response)

    def kernels(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @contextmanager
    def lagging(self):
        """The kernels answer nothing until the block ends."""
        for kernel in self.kernels():
            kernel.suspend()
        try:
            yield
        finally:
            for kernel in self.kernels():
                kernel.resume()

    def kill_kernels(self):
        for child in self.kernels():
            with suppress(psutil.NoSuchProcess):
                child.kill()

    def kill(self):
        if self.process.poll() is None:
            psutil.Process(self.process.pid).suspend()  # or it would restart the kernels
            self.kill_kernels()
            self.process.kill()
            self.process.wait()

    def open(self, name="", beside=False, **screen):
        """In a new tab: in place of the last ones, or beside them."""
        if self.page and not beside:
            self.page.context.close()
        if not beside:
            self.context = self.browser.new_context(
                viewport={"width": 1366, "height": 768}, **screen
            )
            self.context.set_default_timeout(PATIENCE * 1000)
            # With a function for a pattern, each request would wait on Python, which may sleep.
            self.context.route(re.compile(f"^(?!{re.escape(self.url)}|blob:)"), self._block)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.page.on("dialog", lambda dialog: dialog.accept())
        place = (
            "notebooks" if self.program == "notebook" else f"lab/workspaces/{uuid.uuid4().hex}/tree"
        )
        path = f"/{place}/{urllib.parse.quote(name)}" if name else "/"
        self.page.goto(f"{self.url}{path}?token={self.token}")
        self.ready()
        return self.page

    def wait_to_follow(self):
        """Until this tab shows the file as another has saved it, which replaces its cells."""
        same = """const {hash} = await jupyterapp.serviceManager.contents.get(
            nb.context.path, {content: false, hash: true});
            return hash === nb.context.contentsModel.hash"""
        self.until(lambda: self.notebook(same), "the tab to follow")

    def reload(self):
        self.page.reload()
        self.ready()

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def ready(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle' && !document.querySelector('#jupyterlab-splash')"
        )

    def until(self, condition, what="the condition"):
        """While it waits, the page's requests are still served."""
        return until(lambda: condition() or self.page.wait_for_timeout(100), what, 0)

    def notebook(self, script, argument=None):
        """Run JavaScript with `nb`, the open notebook's panel, and `argument`."""
        work = f"(async () => {{ const nb = jupyterapp.shell.currentWidget; {script} }})()"
        late = f"new Promise((_, fail) => setTimeout(fail, {PATIENCE * 1000}, Error('Gave up')))"
        return self.page.evaluate(f"argument => Promise.race([{work}, {late}])", argument)

    def command(self, name):
        self.notebook("await jupyterapp.commands.execute(argument)", name)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def restart(self):
        self.notebook("await nb.sessionContext.restartKernel()")
        self.ready()

    def save(self):
        """As Ctrl+S does, and wait for it."""
        self.notebook("await nb.context.save()")

    def cell(self, cell_id):
        """Select the cell and bring it into view."""
        self.notebook(
            """const i = nb.content.widgets.findIndex(cell => cell.model.id === argument);
            if (i < 0) throw Error('no cell ' + argument);
            nb.content.mode = 'command'; nb.content.deselectAll(); nb.content.activeCellIndex = i;
            await nb.content.scrollToItem(i, 'start');
            nb.content.widgets[i].node.dataset.cell = argument""",
            cell_id,
        )
        return self.page.locator(f'[data-cell="{cell_id}"]')

    def drag(self, cell, knob, by, release=True):
        handle = cell.locator(f".labkit-knob-{knob} .noUi-handle").last
        handle.hover()
        box = handle.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] / 2 + by, box["y"] + 4, steps=6)
        if release:
            self.page.mouse.up()

    def type_number(self, cell, knob, typed):
        """With no Enter after it."""
        self.page.evaluate("document.activeElement.blur()")
        cell.locator(f".labkit-knob-{knob} input").click()
        self.page.keyboard.type(typed)

    def scrollbars(self):
        """The classes of the parts of panels that have one, but for the checklist's long list."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll('.labkit-panel, .labkit-panel :not(ul)')].filter(
                node => getComputedStyle(node).overflow.includes('auto') && node.clientHeight
                    && (node.offsetWidth - node.clientWidth > 6
                        || node.offsetHeight - node.clientHeight > 6)
            ).map(node => node.className)"""
        )

    def screenshots(self, folder):
        """The whole notebook, a screenful each."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        scroller = self.page.locator(".jp-NotebookPanel:visible .jp-WindowedPanel-outer")
        scroller.evaluate("node => { node.scrollTop = 0 }")
        for index in range(200):
            self.page.wait_for_timeout(400)
            self.page.screenshot(path=Path(folder) / f"{index:02}.png")
            if not scroller.evaluate(
                "node => { const top = node.scrollTop; node.scrollTop += node.clientHeight - 40;"
                " return node.scrollTop > top }"
            ):
                return


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, chromium() as browser:
        copy = Path(shutil.copy(sys.argv[1], work))
        lang = json.loads(copy.read_bytes())["metadata"]["labkit"]["lang"]
        with Lab(browser, work, lang) as lab:
            lab.open(copy.name)
            lab.run_all()
            lab.page.wait_for_timeout(1000)
            running = ".labkit-buttons button:enabled:text-matches('^(Stop|停止)$')"
            expect(lab.page.locator(running)).to_have_count(0)
            lab.screenshots(sys.argv[2])
