"""Model and thesaurus files: a zip of manifest.json and plain .npy arrays, never a pickle."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

import numpy as np

from logdice.compiled import Array, kernel
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import begins_archive, open_bytes
from simtag.system.paths import PathLike
from simtag.system.upgrade import FORMAT_VERSION, upgrade

MANIFEST = "manifest.json"
_DEFLATED_BYTES = 4_000_000

type State = dict[str, Any]


def require(condition: Any) -> None:
    """For whatever a compiled loop takes on trust. `load` reports the file as damaged."""
    if not condition:
        raise ValueError("its parts do not fit together")


def checked(
    array: Array,
    dtype: Any,
    shape: tuple[int | None, ...],
    low: float | None = None,
    end: float | None = None,
) -> Array:
    """A saved array of this type, or one of these, and shape, with all values in low:end."""
    require(array.dtype in (dtype if isinstance(dtype, tuple) else (dtype,)))
    require(all(size in (None, own) for size, own in zip(shape, array.shape, strict=True)))
    require(
        not array.size
        or ((low is None or array.min() >= low) and (end is None or array.max() < end))
    )
    require(array.dtype != np.float32 or np.isfinite(array).all())
    return array


def checked_offsets(offsets: Array, count: int, total: int) -> Array:
    """Where each of `count` groups begins among `total` items."""
    checked(offsets, (np.int32, np.int64), (count + 1,), 0, total + 1)
    require((np.diff(offsets) >= 0).all())
    return offsets


def save(stream: IO[bytes], kind: str, state: State) -> None:
    """Write JSON values, arrays and Strings, nested in any way."""
    arrays: dict[str, Array] = {}
    names: dict[int, str] = {}  # What occurs twice is saved once.

    def reference(value: Any) -> dict[str, str]:
        name = names.setdefault(id(value), f"{len(names)}.npy")
        plain = isinstance(value, np.ndarray)
        halved = plain and _fits_four_bits(value)
        arrays[name] = _packed(value) if halved else value if plain else value.joined()
        return {"$Nibbles" if halved else "$Array" if plain else "$Strings": name}

    manifest = {"simtag": kind, "format_version": FORMAT_VERSION, **state}
    text = json.dumps(manifest, default=reference, ensure_ascii=False)
    packed = io.BytesIO()  # A zip needs to seek, which a pipe or a compressor cannot.
    with zipfile.ZipFile(packed, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models are equal files.
        archive.writestr(zipfile.ZipInfo(MANIFEST), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type = (
                zipfile.ZIP_DEFLATED if _deflates_well(array) else zipfile.ZIP_STORED
            )
            with archive.open(entry, "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
    stream.write(packed.getbuffer())


def _deflates_well(array: Array) -> bool:
    """Unpacking is slower than reading, so it must save much, and the array must not be large."""
    middle = array.ravel()[array.size // 2 :][: 1 << 13].tobytes()
    return array.nbytes < _DEFLATED_BYTES and len(zlib.compress(middle, 1)) < 0.6 * len(middle)


def _fits_four_bits(array: Array) -> bool:
    even_rows = array.dtype == np.int8 and array.ndim == 2 and array.shape[1] % 2 == 0
    return bool(even_rows and array.size and array.min() >= -8 and array.max() < 8)


def _packed(array: Array) -> Array:
    return array[:, ::2] << 4 | array[:, 1::2] & 15


@kernel
def _unpacked(packed: Array) -> Array:
    both = np.empty(2 * len(packed), np.int8)
    for i in range(len(packed)):
        both[2 * i], both[2 * i + 1] = packed[i] >> 4, np.int8(packed[i] << 4) >> 4
    return both


def is_archive(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open_bytes(path) as stream:
        return begins_archive(stream.read(50))


def _too_large(path: str) -> SimtagError:
    limit = limits.UNPACKED_BYTES // 10**9
    return SimtagError(f"unpacks to more than the limit of {limit} GB; get a new copy", file=path)


@contextmanager
def _open(path: str, kind: str) -> Iterator[IO[bytes]]:
    if path != "-" and not os.path.exists(path):
        raise SimtagError(f"no such {kind} file; check the name", file=path)
    with open_bytes(path) as stream:
        start = stream.read(50)
        if not begins_archive(start):
            raise SimtagError(
                f"not a simtag {kind} file; check the name and the order of the arguments",
                file=path,
            )
        if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
            yield stream
            return
        copy = io.BytesIO()
        while start:
            copy.write(start)
            if copy.tell() > limits.UNPACKED_BYTES:
                raise _too_large(path)
            start = stream.read(1 << 24)
        yield copy


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """Reading a member to its end verifies its checksum, before the header is believed."""
    stream = io.BytesIO(content := archive.read(name))
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()


def load[Loaded](
    path: PathLike, builders: dict[str, Callable[[State], Loaded]], strings: Callable[[Array], Any]
) -> Loaded:
    """Read a file of one of these kinds, and build the object. `strings` reads joined lines."""
    name, wanted = os.fspath(path), " or ".join(builders)
    # Any other exception in here is reported as a damaged file.
    with _open(name, wanted) as stream, zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise _too_large(name)
        text = archive.read(MANIFEST)
        manifest = json.loads(text)
        if "simtag" not in manifest:
            raise SimtagError(f"not a simtag {wanted} file; check the name", file=name)
        if manifest["format_version"] > FORMAT_VERSION:
            raise SimtagError(
                f"made by a newer simtag (format {manifest['format_version']}, where this one "
                f"reads up to {FORMAT_VERSION}); upgrade simtag",
                file=name,
            )
        if manifest["simtag"] not in builders:
            raise SimtagError(
                f"this is a {manifest['simtag']}, where a {wanted} is expected; check the order "
                "of the arguments",
                file=name,
            )

        @cache
        def read(kind: str, member: str) -> Any:
            array = _array(archive, member)
            if kind == "$Strings":
                str(checked(array, np.uint8, (None,)).data, "utf-8")  # Our loops trust UTF-8.
                return strings(array)
            if kind == "$Nibbles":
                return _unpacked(checked(array, np.int8, (None, None)).ravel()).reshape(
                    len(array), -1
                )
            return array

        def resolve(value: dict[str, Any]) -> Any:
            is_reference = len(value) == 1 and value.keys() <= {"$Array", "$Nibbles", "$Strings"}
            return read(*value.popitem()) if is_reference else value

        return builders[manifest["simtag"]](upgrade(json.loads(text, object_hook=resolve)))
