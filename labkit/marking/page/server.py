"""Serving the page on loopback, and keeping the gradebook up to date while it is used."""

import asyncio
import json
import secrets
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.ioloop import PeriodicCallback
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from labkit.marking.grade import update
from labkit.marking.page.actions import act
from labkit.marking.page.desk import Desk
from labkit.marking.page.views import VIEWS, render, start_of
from labkit.marking.workbook import NAME, is_open
from labkit.messages import LabError, text

IDLE_SECONDS = 10  # without a key, after which the marks are copied to the gradebook
STATIC = {"keys.js": "text/javascript", "page.css": "text/css"}
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Session:
    def __init__(self, output: Path) -> None:
        self.desk, self.book = Desk(output, update(output)), output / NAME
        self.touched = 0.0  # when a mark was last given that the gradebook lacks
        self.trouble = ""
        self.release: asyncio.Task[None] | None = None  # the making of the PDFs
        self._seen, self._turn = self._look(), asyncio.Lock()

    async def update(self, release: bool = False) -> None:
        """In a thread, so that keys go on working."""
        async with self._turn:
            self.touched, self.trouble = 0, ""
            try:
                state = await asyncio.to_thread(update, self.desk.output, release=release)
                self.desk.take(state)
                self.desk.report = state.lines if release else state.news
            except LabError as error:
                self.trouble = str(error)
            finally:
                self._seen = self._look()

    async def keep_up(self, patience: float = IDLE_SECONDS) -> None:
        """Unless the PDFs are being made, which takes minutes."""
        if not self.is_releasing():
            async with self._turn:
                due = self.touched and time.monotonic() - self.touched >= patience
            if due or self._seen != self._look():
                await self.update()

    def is_releasing(self) -> bool:
        return bool(self.release and not self.release.done())

    def _look(self) -> tuple[float, bool]:
        """It changes when the teacher opens, saves or closes the gradebook."""
        with suppress(OSError):
            return self.book.stat().st_mtime, is_open(self.book)
        return 0, False


class Page(RequestHandler):
    def initialize(self, session: Session, token: str) -> None:
        self.session, self.desk, self.token = session, session.desk, token

    def prepare(self) -> None:
        if not secrets.compare_digest(self.path_args[0].encode(), self.token.encode()):
            raise HTTPError(403)
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    async def get(self, _token: str, view: str) -> None:
        session, desk = self.session, self.desk
        if view in STATIC:
            self.set_header("Content-Type", f"{STATIC[view]}; charset=utf-8")
            return self.write(Path(__file__).with_name(view).read_bytes())
        if view not in VIEWS:
            return self.redirect("class")
        if view != "question":  # the others show totals, which come from the gradebook
            await session.keep_up(patience=0)
        query = {name: self.get_argument(name) for name in self.request.arguments}
        if view == "question" and "who" not in query:  # or a key would move on to the next
            return self.redirect(start_of(desk, query.get("column", "")))
        behind = "" if desk.state.saved else text("marking.book_open", file=NAME)
        try:
            self.write(render(desk, view, query, session.trouble or behind, session.is_releasing()))
        except (LabError, FileNotFoundError):  # the work has gone since the link was made
            return self.redirect("class")
        if desk.coming:  # read it while the teacher reads this one
            asyncio.get_running_loop().call_later(0.15, desk.logbook, desk.coming)

    async def post(self, _token: str, _view: str) -> None:
        session, ledger = self.session, self.desk.ledger
        form = {"place": "class", "request": ""} | json.loads(self.request.body)
        decisions = {kind: dict(ledger[kind]) for kind in ("owner", "aside")}
        try:
            place = act(self.desk, form)
        except LabError as error:
            self.set_status(422)
            return self.write({"error": str(error)})
        session.touched = time.monotonic()
        if "live" in form:  # a letter of a comment, which the page shows already
            return self.set_status(204)
        if form["do"] == "release" and not session.is_releasing():
            session.release = asyncio.create_task(session.update(release=True))
        elif any(ledger[kind] != before for kind, before in decisions.items()):
            await session.update()
        self.redirect(place, status=303)


def listen(session: Session) -> tuple[HTTPServer, str]:
    """At the folder's last address if that is free, so that an open tab can simply go on."""
    ledger = session.desk.ledger
    port, token = ledger["page"].get("address") or (0, secrets.token_urlsafe(24))
    try:
        sockets = bind_sockets(port, "127.0.0.1")
    except OSError:
        sockets = bind_sockets(0, "127.0.0.1")
    port = sockets[0].getsockname()[1]
    with ledger.step():
        ledger.set("page", "address", [port, token])
    route = r"/([^/]+)/([^/]*)", Page, {"session": session, "token": token}
    server = HTTPServer(Application([route], log_function=lambda _: None), max_body_size=10**6)
    server.add_sockets(sockets)
    return server, f"http://127.0.0.1:{port}/{token}/class"


def serve(output: Path, open_browser: bool) -> None:
    async def run() -> None:
        _, address = listen(session)
        PeriodicCallback(session.keep_up, 1000).start()
        print(text("marking.serving", address=address), flush=True)
        if open_browser:
            await asyncio.to_thread(webbrowser.open, address)
        await asyncio.Event().wait()

    session = Session(output.resolve())
    sys.setswitchinterval(0.0005)  # or a key would wait on the thread that writes the gradebook
    with suppress(KeyboardInterrupt):
        asyncio.run(run())
    saved = update(output).saved
    print(text("grading.wrote_book", path=saved) if saved else text("marking.left_open", file=NAME))
