"""Sharing a node's devices and cores among its ranks."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_void_p
from typing import Any, Literal

from yoke import _c
from yoke._c import library
from yoke._device import Device, device_at, encode_selector
from yoke._errors import Error, choice, natural
from yoke._runtime import runtime
from yoke._table import Table


@dataclasses.dataclass(frozen=True)
class Binding:
    """What this rank was given, and why."""

    local_rank: int
    local_size: int
    source: str
    devices: list[Device]
    cpus: str
    numa_nodes: str
    network: str | None
    reason: str
    ranks_per_device: int
    pinned: bool
    local: bool

    def _repr_html_(self) -> str:
        rows = ({"name": name, "value": value} for name, value in vars(self).items())
        return Table(rows, ("name", "value"))._repr_html_()


def _read(address: int) -> Binding:
    found = _c.Binding.from_address(address)
    values = {field.name: getattr(found, field.name) for field in dataclasses.fields(Binding)}
    values |= {name: _c.decode(text) for name, text in values.items() if isinstance(text, bytes)}
    values["devices"] = [device_at(pointer) for pointer in found.devices[: found.device_count]]
    return Binding(**values)


@contextlib.contextmanager
def _together(communicator: Any) -> Iterator[None]:
    """If one rank fails inside, all do, so that none waits for it later."""
    try:
        yield
    except Exception as error:
        communicator.allgather(str(error))
        raise
    for rank, message in enumerate(communicator.allgather(None)):
        if message is not None:
            raise Error(f"rank {rank} failed: {message}")


def _bind_among(communicator: Any, options: _c.BindOptions) -> int:
    from mpi4py import MPI

    with _together(communicator):
        own = _c.fetch(c_char_p, library.yoke_bind_describe, runtime(), byref(options))
    node = communicator.Split_type(MPI.COMM_TYPE_SHARED)
    peers = (_c.strings(node.allgather(own)), node.size, node.rank)
    node.Free()
    with _together(communicator):
        return int(_c.fetch(c_void_p, library.yoke_bind_among, runtime(), byref(options), *peers))


def bind(
    communicator: Any = None,
    *,
    selector: str | None = None,
    devices_per_rank: int = 0,
    cpus: bool = False,
    memory: bool = False,
    exclusive: bool = False,
    policy: Literal["default", "balanced", "nearest"] = "default",
) -> Binding:
    """Gives this rank its share of the node, which the default queue then keeps to.

    Call it before making queues. With an mpi4py communicator it is collective, and uses what each
    rank really sees; without, it goes by the launcher's variables. `cpus` and `memory` also
    restrict the process to the cores and memory near its devices.
    """
    options = _c.BindOptions(
        flags=_c.BIND_CPUS * bool(cpus)
        | _c.BIND_MEMORY * bool(memory)
        | _c.BIND_EXCLUSIVE * bool(exclusive),
        policy=choice(policy, _c.WORDS["bind_policy"], "policy"),
        selector=encode_selector(selector),
        devices_per_rank=natural(devices_per_rank, "devices_per_rank"),
    )
    if communicator is None:
        return _read(_c.fetch(c_void_p, library.yoke_bind, runtime(), byref(options)))
    check_communicator(communicator)
    return _read(_bind_among(communicator, options))


def check_communicator(communicator: object) -> None:
    if not hasattr(communicator, "Split_type"):
        raise TypeError(
            f"expected an mpi4py communicator, such as MPI.COMM_WORLD, not {communicator!r}; "
            "give a selector as selector=..."
        )
