"""Encryption between the server and its kernels, without which each warns of eavesdropping."""


def options() -> dict[str, str]:
    """Jupyter Server's setting for it. Empty with an older server, or a pyzmq without CurveZMQ."""
    import zmq
    from jupyter_server.services.kernels.kernelmanager import MappingKernelManager

    if zmq.has("curve") and hasattr(MappingKernelManager, "transport_encryption"):
        return {"MappingKernelManager.transport_encryption": "auto"}  # for each kernel that can
    return {}
