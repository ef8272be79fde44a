"""The page's address. It stays the same from run to run, and only its owner can read it."""

import html
import json
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from simtag.formats.lines import journal
from simtag.system.errors import SimtagError

HOST = "127.0.0.1"


def _private_folder(path: str) -> Path:
    """Beside the labels, where writing is known to work. Each account has its own."""
    account = os.getuid() if hasattr(os, "getuid") else os.environ.get("USERNAME", "")
    folder = journal.side_folder(path) / f"private-{account}"
    folder.mkdir(0o700, exist_ok=True)  # Windows honours this mode for folders, not for files.
    if os.name == "posix" and folder.stat().st_mode & 0o077:  # As in a copy, whose secret is out.
        (folder / "address.json").unlink(missing_ok=True)
        with suppress(OSError):  # Some drives have no permissions.
            folder.chmod(0o700)
    return folder


def _write_privately(path: Path, text: str) -> None:
    with open(path, "w", encoding="utf-8", opener=lambda x, how: os.open(x, how, 0o600)) as stream:
        stream.write(text)


def _listen(port: int, last: int) -> socket.socket:
    if port:
        try:
            return socket.create_server((HOST, port))
        except OSError as error:
            raise SimtagError(
                f"--port {port}: cannot be used ({error.strerror}); choose another"
            ) from error
    with suppress(OSError):
        return socket.create_server((HOST, last))
    return socket.create_server((HOST, 0))


class Address:
    def __init__(self, path: str, port: int) -> None:
        """Port 0 is that of the last run if it is free, or else any."""
        folder, place = _private_folder(path), os.path.realpath(path)
        self._path = path
        # A copy of the folder must not answer to the tabs of the original.
        last: dict[str, Any] = next(journal.records(folder / "address.json"), {})
        last = last if last.get("place") == place else {}
        self.secret: str = last.get("secret") or secrets.token_hex(16)
        self.listener = _listen(port, last.get("port", 0))
        port = self.listener.getsockname()[1]
        self.url = f"http://{HOST}:{port}/{self.secret}/"
        # For the browser to open, since other accounts can read the arguments of a command.
        self.door = folder / "open.html"
        self._facts = {"place": place, "secret": self.secret, "port": port}
        self.save()

    def save(self) -> None:
        folder = _private_folder(self._path)
        _write_privately(folder / "address.json", json.dumps(self._facts))
        _write_privately(folder / ".gitignore", "*\n")
        link = html.escape(self.url)
        _write_privately(
            self.door,
            f'<!doctype html><meta http-equiv="refresh" content="0;url={link}">'
            f'<title>simtag</title><a href="{link}">Open simtag annotate</a>',
        )
