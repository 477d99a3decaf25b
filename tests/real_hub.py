"""A real JupyterHub on loopback, from the shipped configuration, with Unix users made for it."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from browser import PATIENCE, Lab, until

ROOT = Path(__file__).parents[1]
# Only what two hubs on one machine cannot share, and what lets a test drive the page.
OVERRIDES = """
c.PAMAuthenticator.allowed_groups = {{{group!r}}}
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.Spawner.args += ["--LabApp.expose_app_in_browser=True"]
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr


def public_python():
    """A Python of this version that any user may run. One under /root is not."""
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    for path in Path(sys.executable).resolve(), Path("/usr/bin", name):
        if path.exists() and all(part.stat().st_mode & 0o001 for part in (path, *path.parents)):
            return path
    return None


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:  # another disk
        shutil.copy2(source, target)


class Hub:
    def __init__(self, place):
        self.place, self.homes, self.course = place, place / "home", place / "course.zip"
        self.python = place / "env/bin/python"
        self.group = f"labkit-test-{secrets.token_hex(3)}"
        self.passwords = {}
        ports = free_ports(3)
        self.url = f"http://127.0.0.1:{ports[0]}"
        # Debian's proxy needs NODE_PATH where Node.js itself is not Debian's.
        self.environment = {"PATH": os.defpath, "NODE_PATH": "/usr/share/nodejs", "LANG": "C.UTF-8"}
        self.environment["PATH"] += f":{Path(shutil.which('configurable-http-proxy')).parent}"
        shipped = (ROOT / "jupyter/jupyterhub_config.py").read_text(encoding="utf-8")
        config = shipped.replace("/srv/labkit/course.zip", str(self.course))
        config += OVERRIDES.format(group=self.group, ports=ports)
        (place / "jupyterhub_config.py").write_text(config, encoding="utf-8")

    def install(self):
        """The tests' own libraries and this checkout, where other users can read them."""
        env = self.place / "env"
        run(public_python(), "-m", "venv", "--without-pip", env)
        libraries = Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
        for part in libraries, "share/jupyter", "share/jupyterhub", "etc/jupyter":
            options = {"copy_function": link_or_copy, "dirs_exist_ok": True}
            shutil.copytree(Path(sys.prefix, part), env / part, **options)
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--force-reinstall"]
        run(self.python, "-P", "-m", "pip", "install", *offline, ROOT, env=self.environment)

    @contextmanager
    def accounts(self, *letters):
        with ExitStack() as stack:
            self.homes.mkdir()
            run("/usr/sbin/groupadd", self.group)
            stack.callback(run, "/usr/sbin/groupdel", self.group)
            for user in (f"{self.group}-{letter}" for letter in letters):
                home = ["--create-home", "--base-dir", self.homes, "--key", "HOME_MODE=0700"]
                run("/usr/sbin/useradd", *home, "--groups", self.group, user)
                stack.callback(run, "/usr/sbin/userdel", "--force", user)
                self.passwords[user] = secrets.token_urlsafe()
                run("/usr/sbin/chpasswd", input=f"{user}:{self.passwords[user]}")
            yield

    @contextmanager
    def serving(self):
        with (self.place / "log").open("wb") as log:
            process = subprocess.Popen(
                [self.python, "-P", "-m", "jupyterhub"],
                cwd=self.place,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def answers():
            assert process.poll() is None
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with suppress(OSError), direct.open(f"{self.url}/hub/health"):
                return True

        try:
            until(answers, "the hub")
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                hub = psutil.Process(process.pid)
                hub.suspend()  # or it would start its proxy again
                for each in [*hub.children(recursive=True), hub]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            process.wait()
            lines = (self.place / "log").read_text(encoding="utf-8", errors="replace").splitlines()
            print(*(line for line in lines if not line.startswith(("[I ", "[W "))), sep="\n")

    def labkit(self, user, *arguments):
        """Run the command as that user."""
        return subprocess.run(
            [self.python, "-P", "-m", "labkit", *arguments],
            user=user,
            group=user,
            extra_groups=[],
            cwd=self.homes / user,
            env=self.environment | {"HOME": str(self.homes / user)},
            capture_output=True,
            encoding="utf-8",
        )


@contextmanager
def real_hub(*letters):
    """A running hub with a user for each letter. Everything is removed afterwards."""
    with tempfile.TemporaryDirectory(dir="/tmp") as place:  # pytest's own folders are private
        Path(place).chmod(0o755)
        hub = Hub(Path(place))
        hub.install()
        with hub.accounts(*letters), hub.serving():
            yield hub


class Seat(Lab):
    """One student's browser, on their server of the hub."""

    def __init__(self, browser, hub, user):
        self.hub, self.user, self.url = hub, user, hub.url
        self.folder = hub.homes / user / "labkit-work"
        self.outside = []
        self.context = browser.new_context(viewport={"width": 1366, "height": 768})
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.route(re.compile(f"^(?!{re.escape(self.url)}|blob:)"), self._block)
        self.page = self.context.new_page()
        self.page.on("dialog", lambda dialog: dialog.accept())

    def log_in(self, password=None):
        self.page.goto(self.url)
        self.page.locator("#username_input").fill(self.user)
        self.page.locator("#password_input").fill(password or self.hub.passwords[self.user])
        self.page.locator("#login_submit").click()

    def restart_server(self):
        """From the hub's control panel."""
        self.page.goto(f"{self.url}/hub/home", wait_until="networkidle")  # its scripts come late
        self.page.locator("#stop").click()
        self.page.locator("#stop").wait_for(state="hidden")
        self.page.locator("#start").click()
