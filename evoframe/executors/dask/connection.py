"""Reach a Dask scheduler. This module loads without Dask, so that it can say how to install it."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from evoframe.errors import UsageError

_SECONDS_TO_CONNECT = 5
_SECONDS_TO_CLOSE = 2


async def _knock(address: str) -> None:
    """A client that fails to connect can hang for seconds when it is collected, so try a bare connection first."""
    from distributed import Security
    from distributed.comm import connect

    line = await connect(address, _SECONDS_TO_CONNECT, **Security().get_connection_args("client"))
    await line.close()


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client. Its TLS settings come from Dask's own configuration."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('a cluster needs Dask. Install evoframe with its extra: "evoframe[dask]".') from None
    if not address.strip():
        raise UsageError("the scheduler's address is empty. Give one such as tcp://HOST:8786.")
    try:
        with ThreadPoolExecutor(1) as thread:  # In a notebook, this thread already runs an event loop.
            thread.submit(asyncio.run, _knock(address)).result()
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="evoframe")
    except Exception as error:  # Dask has no common class for a wrong address, a silent port and a wrong certificate.
        cause = str(error.__cause__ or error) or "no answer"
        raise UsageError(
            f"cannot reach a Dask scheduler at {address}: {cause}\n"
            "Check the address that `dask scheduler` printed and, for tls://, Dask's TLS settings."
        ) from None

    def is_connected(_: logging.LogRecord) -> bool:
        return client.status == "running"

    # Dask logs tracebacks about a lost scheduler, of which the run tells in its own words.
    (log := logging.getLogger("distributed.client")).addFilter(is_connected)
    try:
        yield client
    finally:
        with suppress(OSError):  # The scheduler may be gone.
            client.close(timeout=_SECONDS_TO_CLOSE)
        log.removeFilter(is_connected)
