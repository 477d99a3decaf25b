"""Neural networks for pattern recognition: everything a notebook calls. See docs/api.md."""

from lazy_loader import attach_stub

# __init__.pyi lists the names. Each is imported on first use, since the Jupyter server and the
# command line need few of them.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
