"""Programs: source text or binaries, and their kernels."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import os
import pathlib
from collections.abc import Iterable, Iterator, Mapping
from ctypes import byref, c_size_t
from typing import Any, Literal

from yoke import _c, _native
from yoke._c import library
from yoke._device import encode_selector
from yoke._errors import Error, NotFoundError, choice, natural
from yoke._kernel import Kernel
from yoke._properties import Described
from yoke._queue import Queue, given_or_current
from yoke._runtime import Path, runtime
from yoke._target import Target

Language = Literal[
    "opencl_c", "cuda", "ptx", "cubin", "hip", "hip_code_object", "spirv", "vulkan_spirv", "glsl"
]


@dataclasses.dataclass(frozen=True)
class Build:
    """The outcome of building a program for one target."""

    origin: str  # "compiled", "from_cache" or "from_bundle".
    log: str
    compiler: str
    code_size: int
    kernels: list[str]
    refusals: dict[str, str]  # Why a kernel cannot run on the target.


def _definitions(defines: Mapping[str, object]) -> list[bytes | None]:
    if not isinstance(defines, Mapping):
        raise TypeError('defines= takes a dict, such as {"N": 64}')
    values = {name: int(v) if isinstance(v, bool) else v for name, v in defines.items()}
    return [_c.encode(name if v is None else f"{name}={v}") for name, v in values.items()]


class Program:
    """Kernels, built from OpenCL C or from a device's own language. Each is an attribute and item.

    `source` is the text, the bytes of a binary, or a `pathlib.Path`. Its kernels run on `queue`,
    or without one on the queue that is current at each launch.
    """

    def __init__(
        self,
        source: str | bytes | os.PathLike[str],
        *,
        queue: Queue | None = None,
        defines: Mapping[str, object] | None = None,
        include_directories: Path | Iterable[Path] = (),
        headers: Mapping[str, str] | None = None,
        options: str | None = None,
        math: Literal["default", "strict", "fast"] = "default",
        language: Language = "opencl_c",
        sub_group_size: int = 0,
        name: str | None = None,
        devices: str | None = None,
        deferred: bool = False,
    ) -> None:
        single = isinstance(include_directories, str | os.PathLike)
        given: Any = [include_directories] if single else include_directories
        folders = [_c.encode(folder, "an include directory") for folder in given]
        definitions = _definitions(defines or {})
        texts = [_c.encode(text, "a header") for pair in (headers or {}).items() for text in pair]
        chosen = _c.ProgramOptions(
            language=choice(language, _c.WORDS["language"], "language"),
            math=choice(math, _c.WORDS["math"], "math mode"),
            flags=_c.PROGRAM_DEFERRED * bool(deferred),
            sub_group_size=natural(sub_group_size, "sub_group_size", 2**32),
            name=_c.encode(name),
            defines=_c.strings(definitions),
            define_count=len(definitions),
            include_directories=_c.strings(folders),
            include_directory_count=len(folders),
            devices=encode_selector(devices),
            build_options=_c.encode(options, "options="),
            headers=_c.strings(texts),
            header_count=len(texts) // 2,
        )
        function = library.yoke_program_create
        if isinstance(source, os.PathLike):
            function = library.yoke_program_create_from_file
        elif isinstance(source, bytes):
            chosen.source_size = len(source)
        elif isinstance(source, str) and source.endswith((".cl", ".cu")) and "\n" not in source:
            raise ValueError(f'a str is source text; for a file use Program.from_file("{source}")')
        text = source if isinstance(source, bytes) else _c.encode(source, "the source")
        self._open(queue, function, runtime(), text, byref(chosen))

    def _open(self, queue: Queue | None, function: Any, *arguments: object) -> None:
        self._queue = None if queue is None else given_or_current(queue)
        self._kernels: dict[str, Kernel] = {}
        self._handle = _c.create(library.yoke_program_release, function, *arguments)

    @staticmethod
    def from_file(path: Path, **options: Any) -> Program:
        """The program in a file, with the options of `Program`. It may include its neighbours."""
        return Program(pathlib.Path(path), **options)

    @staticmethod
    def from_bytes(saved: bytes, *, queue: Queue | None = None) -> Program:
        """The program that `to_bytes` saved. Its code will run, so trust the bytes."""
        program = Program.__new__(Program)
        program._open(queue, library.yoke_program_restore, runtime(), bytes(saved), len(saved))
        return program

    def to_bytes(self) -> bytes:
        """Its sources, options and the code built so far, as pickle also stores them."""
        saved = _c.handle(library.free)
        size = _c.fetch(c_size_t, library.yoke_program_save, self._handle, saved.out)
        return ctypes.string_at(saved.pointer, size)

    def build(self, target: Described | Path | None = None) -> Build:
        """Builds for a device or a target, which may be elsewhere; by default for the queue's."""
        if target is None:
            target = given_or_current(self._queue).devices[0]
        described = target if isinstance(target, Described) else Target(target)
        info = _c.BuildInfo()
        _native.call(library.yoke_program_build, self._handle, described._target, byref(info))
        names = [_c.decode(name) for name in info.kernel_names[: info.kernel_count]]
        reasons = zip(names, info.kernel_refusals[: info.kernel_count], strict=True)
        return Build(
            _c.WORDS["build"].split()[info.origin],
            _c.decode(info.log),
            _c.decode(info.compiler),
            info.code_size,
            names,
            {name: _c.decode(reason) for name, reason in reasons if reason},
        )

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            where = (self._handle, _c.encode(name, "a kernel's name"))
            handle = _c.create(library.yoke_kernel_release, library.yoke_kernel_create, *where)
            self._kernels.setdefault(name, Kernel(handle, name, self._queue))
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            kernel = self[name]
        except NotFoundError as error:
            raise AttributeError(str(error)) from None
        setattr(self, name, kernel)
        return kernel

    def __iter__(self) -> Iterator[str]:
        """The kernels' names."""
        return iter(self.build().kernels)

    def __dir__(self) -> list[str]:
        with contextlib.suppress(Error):
            return list({*super().__dir__(), *self})
        return list(super().__dir__())

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Program.from_bytes, (self.to_bytes(),)


def save_bundle(path: Path, *programs: Program) -> None:
    """Writes all that the programs have built, for `add_bundle` on nodes without a compiler."""
    handles = _c.pointers([program._handle.pointer for program in programs])
    _native.call(library.yoke_bundle_export_file, handles, len(programs), _c.encode(path, "a path"))
