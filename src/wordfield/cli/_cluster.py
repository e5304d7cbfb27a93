"""A Dask client for --scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._errors import WordfieldError, needing


@contextmanager
def client_at(scheduler: str | None) -> Iterator[Any]:
    """None without an address."""
    if scheduler is None:
        yield None
        return
    with needing("cluster", "--scheduler"):
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    try:
        # A Client that is given a malformed address hangs for 20 s when it is collected.
        get_address_host_port(scheduler)
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WordfieldError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address."
        ) from None
    with client:
        yield client
