"""Reaching a Dask scheduler, or saying why not."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import distributed
from distributed.comm.addressing import get_address_host_port

from auricle.core import AuricleError, InputError


def connected(address: str, seconds: float) -> distributed.Client:
    _require_address(address)
    security = distributed.Security().get_connection_args("client")
    if address.startswith("tls://") and not security["ssl_context"]:
        raise InputError(f"{address} needs certificates, and Dask's configuration (distributed.comm.tls) names none")
    try:
        # A Client would wait for ever on a port that is open but silent. The caller's thread may have an event loop.
        with ThreadPoolExecutor(1) as thread:
            kind = thread.submit(asyncio.run, _kind_of_server(address, security, seconds)).result()
        if kind == "Scheduler":
            return distributed.Client(address, timeout=seconds, set_as_default=False, name="auricle")
    except Exception as error:  # another program's answer can make Dask raise anything
        raise AuricleError(f"no Dask scheduler answers at {address}; give the address that it printed") from error
    raise InputError(f"{address} is the address of a Dask {kind.lower()}; give that of the scheduler")


def _require_address(address: str) -> None:
    try:
        host, port = get_address_host_port(address)
    except ValueError, NotImplementedError:
        host, port = "", 0
    if not host or not 0 < port < 2**16:
        raise InputError(f"{address!r} is not the address of a Dask scheduler, such as tcp://host:8786")


async def _kind_of_server(address: str, security: dict[str, Any], seconds: float) -> str:
    async with asyncio.timeout(seconds), distributed.rpc(address, connection_args=security) as server:
        return (await server.identity())["type"]
