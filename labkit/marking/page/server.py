"""Serving the page on loopback, and keeping the gradebook up to date while it is used."""

import asyncio
import json
import secrets
import socket
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.ioloop import PeriodicCallback
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler, StaticFileHandler

from labkit.marking.grade import is_edited, release, update
from labkit.marking.hand_back.gradebook import NAME
from labkit.marking.page.actions import UnconfirmedError, act, run_code
from labkit.marking.page.cohort import Cohort
from labkit.marking.page.views import VIEWS, render, start_of
from labkit.messages import LabError, text

IDLE_SECONDS = 10  # without a key, after which the gradebook is exported
LAST_PORT = 65535
STATIC = {"keys.js": "text/javascript", "page.css": "text/css"}
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Session:
    """One run of `labkit mark`: the cohort, and the slow work that is done beside the page."""

    def __init__(self, output: Path, marker: str) -> None:
        self.cohort = Cohort(output, update(output), marker)
        self.touched = 0.0  # when a mark was last given that the gradebook lacks
        self.progress: tuple[int, int] | None = None  # the PDFs made and due, while that goes on
        self.task: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    async def update(self, action: str = "") -> None:
        """Update the marks folder in a thread, so that keys go on working.

        The actions "import" and "release" read an edited gradebook, and "release" makes the PDFs.
        """
        cohort, asked = self.cohort, action in ("import", "release")
        async with self._turn:
            self.touched = 0
            try:
                state = await asyncio.to_thread(update, cohort.output, importing=asked)
                if action == "release":
                    said = await asyncio.to_thread(release, cohort.output, state, self._advance)
                    state.news += said
                if not asked:  # the class list goes on showing what was last asked for
                    state.news = cohort.state.news
                cohort.take(state)
            except LabError as error:
                cohort.state.news = [str(error)]
            finally:
                if action == "release":
                    self.progress = None

    def _advance(self, done: int, due: int) -> None:
        """Note how many of the PDFs that are due have been made, for the page to show."""
        self.progress = done, due

    async def keep_up(self) -> None:
        """Export the gradebook, if marks have changed and the teacher has paused."""
        if self.touched and time.monotonic() - self.touched >= IDLE_SECONDS and not self.progress:
            await self.update()


class Page(RequestHandler):
    """Answers the browser: GET shows a view, and POST does an action."""

    def initialize(self, session: Session, token: str) -> None:
        self.session, self.cohort, self.token = session, session.cohort, token

    def prepare(self) -> None:
        """Refuse a request that lacks the page's secret, and set the headers of every reply."""
        if not secrets.compare_digest(self.path_args[0].encode(), self.token.encode()):
            raise HTTPError(403)
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    async def get(self, _token: str, view: str) -> None:
        """Send one of the page's views, or its script or style sheet."""
        session, cohort = self.session, self.cohort
        if view in STATIC:
            self.set_header("Content-Type", f"{STATIC[view]}; charset=utf-8")
            return self.write(Path(__file__).with_name(view).read_bytes())
        if view not in VIEWS:
            return self.redirect("class")
        if not session.progress and cohort.is_outdated():
            await session.update()
        query = {name: self.get_argument(name) for name in self.request.arguments}
        if view == "question" and "who" not in query:  # or a key would move on to the next
            return self.redirect(start_of(cohort, query.get("column", "")))
        try:
            notice = text("marking.book_edited", file=NAME) if is_edited(cohort.output) else ""
        except LabError as error:
            notice = str(error)
        try:
            self.write(render(cohort, view, query, notice, session.progress))
        except (LabError, FileNotFoundError):  # the work has gone since the link was made
            return self.redirect("class")
        if cohort.coming:  # read it while the teacher reads this one
            asyncio.get_running_loop().call_later(0.15, cohort.logbook, cohort.coming)

    async def post(self, _token: str, _view: str) -> None:
        """Do what a key or a button asks for, and send the browser to the next view."""
        session, cohort = self.session, self.cohort
        form = {"place": "class", "request": ""} | json.loads(self.request.body)
        try:
            ran = await asyncio.to_thread(run_code, cohort, form) if form["do"] == "run" else form
            place = act(cohort, ran)
        except LabError as error:
            self.set_status(409 if isinstance(error, UnconfirmedError) else 422)
            return self.write({"error": str(error)})
        session.touched = time.monotonic()
        if "live" in form:  # a letter of a comment, which the page shows already
            return self.set_status(204)
        if form["do"] == "release" and not session.progress:
            session.progress, session.task = (0, 0), asyncio.create_task(session.update("release"))
        elif form["do"] == "import":
            await session.update("import")
        self.redirect(place, status=303)


class Marked(StaticFileHandler):
    """The marked PDFs and their zip, which change under the same names."""

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-store")


def _bind(wanted: int | None, last: int) -> list[socket.socket]:
    """Open the `wanted` port. Without one, prefer the `last`, so that an open tab can go on."""
    if wanted is None:
        try:
            return bind_sockets(last, "127.0.0.1")
        except OSError:
            return bind_sockets(0, "127.0.0.1")
    if not 1 <= wanted <= LAST_PORT:
        raise LabError("marking.no_such_port", port=wanted, last=LAST_PORT)
    try:
        return bind_sockets(wanted, "127.0.0.1")
    except OSError as error:
        raise LabError("marking.port_taken", port=wanted, reason=error.strerror) from error


def listen(session: Session, port: int | None = None) -> tuple[HTTPServer, str]:
    """The server and the page's address. The address holds a secret, which the folder keeps."""
    ledger = session.cohort.ledger
    last, token = ledger["page"].get("address") or (0, secrets.token_urlsafe(24))
    sockets = _bind(port, last)
    port = sockets[0].getsockname()[1]
    with ledger.step():
        ledger.set("page", "address", [port, token])
    route = r"/([^/]+)/([^/]*)", Page, {"session": session, "token": token}
    files = rf"/{token}/(marked\.zip|marked/[^/]+\.pdf)", Marked, {"path": session.cohort.output}
    server = HTTPServer(
        Application([files, route], log_function=lambda _: None), max_body_size=10**6
    )
    server.add_sockets(sockets)
    return server, f"http://127.0.0.1:{port}/{token}/class"


def serve(output: Path, marker: str, open_browser: bool, port: int | None = None) -> None:
    """`labkit mark`: serve the page until Ctrl+C, and then export the gradebook."""

    async def run() -> None:
        _, address = listen(session, port)
        PeriodicCallback(session.keep_up, 1000).start()
        news = session.cohort.state.news  # such as what was imported from the gradebook
        print("\n".join([text("marking.serving", address=address), *news]), flush=True)
        if open_browser:
            await asyncio.to_thread(webbrowser.open, address)
        await asyncio.Event().wait()

    session = Session(output.resolve(), marker)
    sys.setswitchinterval(0.0005)  # or a key would wait on the thread that writes the gradebook
    with suppress(KeyboardInterrupt):
        asyncio.run(run())
    print(*update(output).news, text("marking.stopped"), sep="\n")
