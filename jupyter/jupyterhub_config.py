"""A JupyterHub for one class. docs/hub.md says how to set it up."""

import sys

COURSE = "/srv/labkit/course.zip"  # from `labkit pack`; every student must be able to read it

c = get_config()  # noqa: F821

# The members of one Unix group log in, each with their password on this machine.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"labkit"}

# Only this machine can reach the hub, until you give it a certificate and enable the last three.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
# c.JupyterHub.bind_url = "https://:443"
# c.JupyterHub.ssl_cert = "/srv/labkit/hub.crt"
# c.JupyterHub.ssl_key = "/srv/labkit/hub.key"

# Each server runs as its student, in the hub's own Python, where labkit is installed.
c.Spawner.cmd = [sys.executable, "-P", "-m", "jupyterhub.singleuser"]
c.Spawner.args = [f"--Labkit.course={COURSE}", "--ServerApp.terminals_enabled=False"]
c.Spawner.http_timeout = 180  # seconds: a whole class logs in at once
