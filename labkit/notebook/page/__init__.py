"""The link between the kernel, the Jupyter server and the page."""
