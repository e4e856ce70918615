"""Kernels, and the launches that the extension module does not make by itself."""

from __future__ import annotations

import contextlib
import dataclasses
import weakref
from collections.abc import Iterator, Sequence
from ctypes import byref
from typing import Any

import numpy as np

from yoke import _c, _dlpack, _foreign, _native, _range
from yoke._access import Access, Local
from yoke._buffer import ALIGNMENT, Buffer, lend, zeros
from yoke._c import library
from yoke._device import Device
from yoke._errors import UnsupportedError, suggest
from yoke._event import Event, command_options
from yoke._parameter import Parameter, Value
from yoke._queue import Queue, given_or_current

NULL = _c.Argument(_c.ARGUMENT_POINTER)
# NumPy's arrays start where malloc's memory does.
NUMPY_ALIGNMENT = 16

Converted = Value | Local | Access | Buffer | _dlpack.Memory | None


@dataclasses.dataclass(frozen=True)
class KernelInfo:
    """What a device's compiler made of a kernel. A number that it does not give is 0."""

    splittable: bool
    max_group_size: int
    group_multiple: int
    sub_group_size: int
    local_bytes: int
    private_bytes: int
    registers: int


class Kernel(_native.Kernel):
    """`kernel[n](a, x, y)` runs it for n indices, and `kernel[nx, ny](...)` for a plane of them.

    With buffers a launch does not wait. With other libraries' arrays it returns once they hold the
    results. It runs on the current queue, unless it was made for one.
    """

    def __init__(self, handle: _native.Handle, name: str, queue: Queue | None) -> None:
        self._handle = handle
        self._queue = queue
        self._signatures: weakref.WeakKeyDictionary[Queue, list[Parameter] | None]
        self._signatures = weakref.WeakKeyDictionary()
        self._bind(queue)
        self.name = name

    def on(self, queue: Queue) -> Kernel:
        """The same kernel, always launched on this queue."""
        return Kernel(self._handle, self.name, given_or_current(queue))

    def attach(self, native: Kernel) -> None:
        """Runs as `native` on the devices that take its language. Attach before the first use."""
        _native.call(library.yoke_kernel_attach, self._handle, native._handle)

    def _query(self, devices: Sequence[Device]) -> tuple[Device, _c.KernelInfo]:
        """Asks the first device that can run it."""
        info = _c.KernelInfo()
        for device in devices:
            with contextlib.suppress(*([] if device is devices[-1] else [UnsupportedError])):
                _native.call(library.yoke_kernel_query, self._handle, device._pointer, byref(info))
                break
        return device, info

    def _devices(self, device: Device | None) -> Sequence[Device]:
        return [device] if device else given_or_current(self._queue).devices

    def info(self, device: Device | None = None) -> KernelInfo:
        _, info = self._query(self._devices(device))
        return KernelInfo(*(getattr(info, field.name) for field in dataclasses.fields(KernelInfo)))

    @contextlib.contextmanager
    def _explanation(self, device: Device) -> Iterator[_c.Explanation]:
        release = library.yoke_explanation_release
        made = _c.create(release, library.yoke_kernel_explain, self._handle, device._pointer)
        yield _c.Explanation.from_address(made.pointer)

    def explain(self, device: Device | None = None) -> str:
        """What Yoke sees that it reads and writes, and whether it can be split and fused."""
        with self._explanation(self._query(self._devices(device))[0]) as explanation:
            return _c.decode(explanation.text)

    def _read_signature(self, queue: Queue) -> list[Parameter] | None:
        device, info = self._query(queue.devices)
        if not info.parameters_known:
            return None
        with self._explanation(device) as facts:
            writes = facts.writes[: facts.parameter_count] if facts.known else None
        parameters = []
        for index in range(info.parameter_count):
            found = _c.ParameterInfo()
            where = (self._handle, device._pointer, index)
            _native.call(library.yoke_kernel_parameter, *where, byref(found))
            written = bool(writes[index]) if writes else not found.read_only
            parameters.append(Parameter.read(found, written))
        return parameters

    def _signature(self, queue: Queue) -> list[Parameter] | None:
        if queue not in self._signatures:
            self._signatures[queue] = self._read_signature(queue)
        return self._signatures[queue]

    @property
    def parameters(self) -> list[Parameter] | None:
        """None if its code does not tell them."""
        return self._signature(given_or_current(self._queue))

    def _declaration(self, parameters: list[Parameter]) -> str:
        return f"{self.name}({', '.join(map(repr, parameters))})"

    def _index_of(self, name: str, parameters: list[Parameter]) -> int:
        names = [parameter.name for parameter in parameters]
        if name in names:
            return names.index(name)
        advice = suggest(name, names)
        if name in ("group", "offset", "block", "local_size"):
            advice = "; give that with the range, as in kernel[yoke.Range(n, group=64)]"
        elif name == "queue":
            advice = "; use kernel.on(queue)[n](...), or launch inside `with queue:`"
        raise TypeError(f'{self._declaration(parameters)} has no parameter "{name}"{advice}')

    def _in_order(
        self, parameters: list[Parameter], given: tuple[object, ...], named: dict[str, object]
    ) -> list[object]:
        placed = dict(enumerate(given))
        for name, value in named.items():
            index = self._index_of(name, parameters)
            if index in placed:
                raise TypeError(f'kernel {self.name} was given "{name}" twice')
            placed[index] = value
        if len(placed) != len(parameters):
            raise TypeError(
                f"{self._declaration(parameters)} takes {len(parameters)} "
                f"argument{'' if len(parameters) == 1 else 's'}, but was given {len(placed)}"
            )
        return [placed[index] for index in range(len(placed))]

    @contextlib.contextmanager
    def _blaming(self, index: int, parameter: Parameter) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError, OverflowError) as error:
            declared = f" ({parameter!r})" if parameter.name else ""
            error.args = (f"kernel {self.name}, argument {index}{declared}: {error}",)
            raise

    def _convert(self, index: int, parameter: Parameter, given: object) -> Converted:
        with self._blaming(index, parameter):
            opaque = parameter._kind == _c.PARAMETER_OPAQUE
            if parameter._kind == _c.PARAMETER_LOCAL or (opaque and isinstance(given, Local)):
                return parameter._local(given)
            if not parameter._takes_memory(given):
                return parameter._value(given)
            if isinstance(given, Access | Buffer):
                parameter._check_buffer(given.buffer if isinstance(given, Access) else given)
            elif given is not None:
                given = _dlpack.memory_of(given)
                parameter._check_array(given, given.read_only)
            return given

    def _launch(
        self,
        packed: bytes,
        given: tuple[object, ...],
        named: dict[str, object],
        event: Event | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        queue = given_or_current(self._queue)
        signature = self._signature(queue)
        parameters = [Parameter()] * len(given) if signature is None else signature
        pairs = list(zip(parameters, self._in_order(parameters, given, named), strict=True))
        converted = [self._convert(index, *pair) for index, pair in enumerate(pairs)]
        borrows = any(isinstance(one, _dlpack.Memory) for one in converted)
        staged = _stage_misaligned(queue, parameters, converted) if borrows else []
        places = [i for i, one in enumerate(converted) if not isinstance(one, Value | Local | None)]
        arrays = [one.buffer if isinstance(one := converted[i], Access) else one for i in places]
        with lend(queue, arrays) as (buffers, events):
            for index, buffer in zip(places, buffers, strict=True):
                with self._blaming(index, parameters[index]):
                    buffer._check_start(queue)
                    if borrows:
                        parameters[index]._check_buffer(buffer)
                    if isinstance(converted[index], _dlpack.Memory):
                        converted[index] = buffer
            event = event or (Event() if borrows else None)
            chosen = byref(command_options(event, **options or {})) if event else None
            arguments = (_c.Argument * len(converted))(*map(argument_of, converted))
            where = (queue._handle, self._handle, _c.Range.from_buffer_copy(packed))
            step = library.yoke_record_position(queue._handle) if queue._is_recording else 0
            _native.call(library.yoke_launch, *where, arguments, len(arguments), chosen)
            events += [event] if event else []
        for copy, original in staged:
            with lend(queue, [original]) as ((buffer,), _):
                buffer.write(copy)
        if queue._is_recording:
            queue._recording.add_launch(
                step, self, parameters, dict(zip(places, buffers, strict=True))
            )
        elif not borrows:
            self._remember(queue, pairs, converted)

    def _remember(
        self, queue: Queue, pairs: list[tuple[Parameter, object]], converted: list[Converted]
    ) -> None:
        kinds = tuple(
            (type(given) if one.type else parameter._packer(given))
            if isinstance(one, Value)
            else getattr(one, "_kind", None)
            for (parameter, given), one in zip(pairs, converted, strict=True)
        )
        types = bytes(one.type if isinstance(one, Value) else 0 for one in converted)
        names = tuple(parameter.name for parameter, _ in pairs)
        self._learn(self._handle.pointer, queue._serial, kinds, types, names)

    # The extension module calls these three.

    def _read_range(self, key: object) -> bytes:
        return _range.pack(key)

    def _call(self, packed: bytes, given: tuple[object, ...], named: dict[str, object]) -> None:
        self._launch(packed, given, named)

    def _submit(self, packed: bytes, given: tuple[object, ...], options: dict[str, Any]) -> Event:
        event = Event()
        self._launch(packed, given, {}, event, options)
        return event

    def __call__(self, *arguments: object, **named: object) -> None:
        raise TypeError(f"a launch needs the number of work-items: {self.name}[n](...)")

    def __reduce__(self) -> str:
        raise TypeError("a kernel belongs to its process; pass its program instead")

    def __repr__(self) -> str:
        return f"<yoke.Kernel {self.name}>"


def argument_of(converted: Converted) -> _c.Argument:
    assert not isinstance(converted, _dlpack.Memory)
    return NULL if converted is None else converted._argument


def _may_be_misaligned(queue: Queue, parameter: Parameter, memory: _dlpack.Memory) -> bool:
    """A job's ranks must all answer alike, though their arrays have other addresses."""
    needed = parameter._alignment or memory.dtype.alignment
    return bool(memory.address % needed) or (needed > NUMPY_ALIGNMENT and queue.rank_count > 1)


def _stage_misaligned(
    queue: Queue, parameters: list[Parameter], converted: list[Converted]
) -> list[tuple[Buffer, _dlpack.Memory]]:
    """NumPy aligns its arrays too little for the widest vectors, so those go through a buffer.

    Arrays that overlap share one. Returns the buffers to copy back, each with its array.
    """
    staged = []
    memories = {
        index: one
        for index, one in enumerate(converted)
        if isinstance(one, _dlpack.Memory) and one.device is None and one.address < one.end
    }
    for group in _foreign.overlapping(memories):
        wanting = [m for i, m in group.items() if _may_be_misaligned(queue, parameters[i], m)]
        if not wanting:
            continue
        begin = min(memory.address for memory in group.values())
        size = max(memory.end for memory in group.values()) - begin
        lead = (begin - wanting[0].address) % ALIGNMENT
        copy = zeros(lead + size, np.uint8, queue=queue)
        copy[lead:]._copy_from(_dlpack.Memory(begin, (size,), copy.dtype, None, True, group))
        for index, memory in group.items():
            part = copy._view(lead + memory.address - begin, memory.shape, memory.dtype)
            converted[index] = part
            if parameters[index]._written:
                staged.append((part, memory))
    return staged
