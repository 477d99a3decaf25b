"""What a hub's page tells the student of corrections, and the button that takes one."""

from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.utils import url_path_join
from tornado.web import authenticated

from labkit.handout import hub
from labkit.handout.folder import language_of
from labkit.messages import LabError, speaking, text

ADDRESS = "labkit/corrections"


class Corrections(APIHandler):
    """GET gives the notice to show, POST takes the update, and DELETE says that news was read."""

    auth_resource = "contents"

    def initialize(self, course: Path) -> None:
        self.course, self.folder = course, Path(self.contents_manager.root_dir)

    @authenticated
    @authorized
    def get(self) -> None:
        """Send the page the news or the offer of an update that it is to show, if any."""
        with speaking(language_of(self.folder) or "en"):
            try:
                self.finish(self._notice())
            except LabError as error:
                self.finish(_failure(error))

    @authenticated
    @authorized
    async def post(self) -> None:
        """End the student's kernels, update the folder, and send the page what changed."""
        # A kernel that went on would hold the old cells' panels, and the old table.
        for session in await self.session_manager.list_sessions():
            await self.session_manager.delete_session(session["id"])
        with speaking(language_of(self.folder) or "en"):
            try:
                hub.take(self.folder, self.course)
                self.finish({})
            except LabError as error:
                self.finish(_failure(error))

    @authenticated
    @authorized
    def delete(self) -> None:
        """Forget the news, which the student has now read."""
        hub.forget_news(self.folder)
        self.finish({})

    def _notice(self) -> dict[str, object]:
        """The words of the page's dialog: unread news, or else an offer to update, or nothing."""
        if news := hub.news(self.folder):
            return {"title": text("hub.updated"), "body": news, "close": text("hub.ok")}
        if hub.has_offer(self.folder, self.course):
            buttons = {"accept": text("hub.update_now"), "close": text("hub.later")}
            return {"title": text("hub.offered"), "body": text("hub.offer"), **buttons}
        return {}


def _failure(error: LabError) -> dict[str, object]:
    """The words of the dialog that tells a student why their course was not updated."""
    body = f"{error}\n\n{text('hub.tell_teacher')}"
    return {"title": text("hub.failed"), "body": body, "close": text("hub.ok")}


def offer(server: Any, course: Path) -> None:
    """Serve `Corrections` for the hub's zip, and tell the page's plugin its address."""
    address = url_path_join(server.base_url, ADDRESS)
    server.web_app.add_handlers(".*$", [(address, Corrections, {"course": course})])
    server.web_app.settings.setdefault("page_config_data", {})["labkitCorrections"] = ADDRESS
