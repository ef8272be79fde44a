"""Serving the page, to this computer and this page only."""

import os
import string
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from waitress.server import create_server

from simtag.annotation.document import Document
from simtag.annotation.session import Session
from simtag.formats import corpus
from simtag.formats.base import Reading
from simtag.formats.tagset import UPOS, is_universal
from simtag.system.errors import SimtagError
from simtag.tagger.resources import Resources
from simtag.tagger.training import CHAIN_TAGS
from simtag.text.batch import Batch

HOST = "127.0.0.1"
_KEYS = string.ascii_lowercase + string.digits
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def read_tags(option: str | None, reading: Reading) -> dict[str, str]:
    """From a list with commas, or a file with a tag and its explanation on each line."""
    if option is None:
        return {}
    if os.path.isfile(option):
        lines = [line.split(None, 1) for line in reading.open(option).head.splitlines()]
        tags = {
            parts[0].rstrip(",;:") or parts[0]: "".join(parts[1:]).strip()
            for parts in lines
            if parts
        }
    else:
        tags = dict.fromkeys(option.replace(",", " ").split(), "")
    tags.pop("_", None)
    if len(tags) < 2:
        raise SimtagError(f"--tags {option}: give a file of tags, or a list such as N,V,ADJ")
    return {tag: meaning or UPOS.get(tag, "") for tag, meaning in tags.items()}


def shortcuts(tags: list[str]) -> dict[str, str]:
    """A tag's first letter and, where others share it, a letter that tells it from them."""
    groups: dict[str, list[str]] = defaultdict(list)
    for tag in tags:
        letters = [letter for letter in tag.lower() if letter in _KEYS]
        groups[next(k for k in [*letters[:1], *_KEYS[::-1]] if len(groups[k]) < len(_KEYS))].append(
            tag
        )
    keys: dict[str, str] = {}
    for first, group in groups.items():
        for tag in group:
            own = [letter for letter in tag.lower()[1:] if letter in _KEYS]
            telling = [
                k for k in own if not any(k in other.lower()[1:] for other in group if other != tag)
            ]
            free = (first + k for k in [*telling, *own, *_KEYS] if first + k not in keys.values())
            keys[tag] = first if len(group) == 1 else next(free)
    return keys


def application(session: Session) -> Flask:
    app = Flask(__name__, static_folder="page", static_url_path="")
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=10_000)
    keys = shortcuts(list(session.tags))
    actions: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
        "next": lambda _: session.next(),
        "label": lambda body: session.label(body.get("position"), body.get("tag")),
        "skip": lambda body: session.skip(body.get("position")),
        "undo": lambda body: session.undo(body.get("position"), body.get("tag")),
    }

    @app.before_request
    def refuse_other_origins() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403)

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Response:
        tags = [
            {"tag": tag, "meaning": text, "keys": keys[tag]} for tag, text in session.tags.items()
        ]
        return jsonify(file=os.path.basename(session.document.path), tags=tags)

    @app.post("/api/<action>")
    def act(action: str) -> Response | tuple[Response, int]:
        body = request.get_json()  # Refuses what a form on another site could send.
        if action not in actions or not isinstance(body, dict):
            abort(400)
        try:
            return jsonify(actions[action](body))
        except SimtagError as error:
            return jsonify(error=str(error)), 409

    return app


def open_session(
    file: str,
    output: str | None,
    reading: Reading,
    tags: dict[str, str],
    resources: Resources,
    seed: int,
) -> Session:
    document = Document(file, output, reading, list(tags))
    used = corpus.tagset(
        Batch(document.text.words, document.text.offsets, {"tag": document.tags()})
    )
    offered = tags or (UPOS if is_universal(used) and document.column == "upos" else {})
    offered = offered | {tag: "" for tag in used if tag not in offered}
    if len(offered) > CHAIN_TAGS:
        raise SimtagError(f"{document.path}: the page takes up to {CHAIN_TAGS} tags; use suggest")
    return Session(document, offered, resources, seed)


def serve(session: Session, port: int, announce: Callable[[str], None]) -> None:
    """Run until interrupted. Port 0 is any free one."""
    try:
        server: Any = create_server(application(session), host=HOST, port=port)
    except (OSError, OverflowError, ValueError) as error:
        raise SimtagError(f"--port {port}: cannot be used ({error}); choose another") from error
    announce(f"http://{HOST}:{server.effective_port}/")
    try:
        server.run()
    finally:
        session.close()
