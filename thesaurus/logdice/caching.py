"""Keeping compiled loops on disk.

numba's own cache stops the program where it cannot write or meets a damaged file, and it imports
the whole compiler before it loads anything. This one stands on numba's private classes, so
pyproject.toml caps numba's version. docs/speed.md says what that saves.
"""

import logging
import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime.nrt import rtsys

_CHECKSUM_BYTES = 4


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


class Cache(NullCache):
    """A file for each signature. One that is stale, damaged or missing is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _store(self) -> Any:
        """Raises where no folder can be written."""
        return CompileResultCacheImpl(self._function)  # type: ignore[no-untyped-call]

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()[:16]
        return Path(
            self._store.locator.get_cache_path(), f"{self._store.filename_base}.{variant}.nbc"
        )

    @property
    def _stamp(self) -> bytes:
        return repr((numba.__version__, self._store.locator.get_source_stamp())).encode()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # Our loops use only arrays, so they need no more.
        with suppress(OSError, RuntimeError):
            content = self._path(sig, target_context.codegen()).read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(self._stamp + code):
                return self._store.rebuild(target_context, pickle.loads(code))
        _announce()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(OSError, RuntimeError):
            path, code = self._path(sig, cres.codegen), serialize.dumps(self._store.reduce(cres))  # type: ignore[no-untyped-call]
            draft = path.with_suffix(f".{os.getpid()}.tmp")
            draft.write_bytes(_checksum(self._stamp + code) + code)
            draft.replace(path)


def _marker() -> tuple[Path, bytes]:
    """A file that shows that this installation has compiled before, and what it then holds."""
    own = Cache(_checksum)
    return Path(own._store.locator.get_cache_path(), "announced.nbc"), own._stamp


def is_first_run() -> bool:
    """Whether nothing has been compiled yet, and what is compiled can be kept."""
    with suppress(OSError, RuntimeError):
        path, stamp = _marker()
        return not path.exists() or path.read_bytes() != stamp
    return False


@cache
def _announce() -> None:
    """Once for each installation: later commands compile only a little."""
    try:
        path, stamp = _marker()
        if not is_first_run():
            return
        path.write_bytes(stamp)
        advice = "later runs are quick"
    except OSError, RuntimeError:
        advice = "to do that only once, set NUMBA_CACHE_DIR to a folder that you can write to"
    logging.getLogger("logdice").info("Compiling for this computer; %s.", advice)
