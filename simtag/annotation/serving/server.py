"""Serving the page, to this computer and to those who know its address."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from waitress.server import create_server

from simtag.annotation.serving import offering
from simtag.annotation.serving.address import HOST, Address
from simtag.annotation.serving.adviser import Material
from simtag.annotation.serving.document import Document
from simtag.annotation.serving.session import Session
from simtag.formats import corpus
from simtag.formats.reading import Reading
from simtag.methods.options import complete
from simtag.system.errors import SimtagError
from simtag.system.paths import Paths
from simtag.tagger.resources import Resources

PAGE = Path(__file__).parent.parent / "page"
# Named here, because Windows takes them from its registry, where a script may be text/plain.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
_ACTIONS = "setup word sentence elsewhere labels review change undo redo".split()
_THREADS = 8  # Labelling goes on while a few tabs wait for a review or a download.


def open_session(
    file: str, output: str | None, tags: str | None, annotated: Paths, options: Mapping[str, Any]
) -> Session:
    """`options` are `SuggestingOptions`."""
    reading, chosen = Reading.of(options), complete(options)
    given, column = offering.read_tags(tags, reading), chosen["tag_column"]
    others = corpus.with_tags(corpus.read(annotated, reading.for_others()), column)
    material = Material(Resources.of(options), chosen, others)
    material.tokenizer = material.resources.tokenizer_like(others)
    reading = replace(reading, tokenizer=material.tokenizer or reading.tokenizer)
    document = Document(file, output, reading, given, column, material.tags(list(given)))
    if document.path == file:
        material.tokenizer = None  # The file's own words teach it.
    return Session(document, material)


def _answer(session: Session, action: str, tab: str, arguments: dict[str, Any]) -> Response:
    if action in ("model", "tagged_text"):
        return Response(getattr(session.finisher, action)(), mimetype="application/octet-stream")
    reply: dict[str, Any] = {}
    with nullcontext() if action == "review" else session.lock:
        (session.tabs.leave if action == "leave" else session.tabs.hear)(tab)
        if action in _ACTIONS:
            reply = getattr(session, action)(tab, **arguments)
    with session.lock:
        return jsonify(reply | {"progress": session.progress(tab)})


def application(session: Session, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=100_000)
    files = {path.name: path for path in PAGE.iterdir() if path.suffix in _MEDIA_TYPES}

    @app.before_request
    def refuse_strangers() -> Response | None:
        given = request.path.split("/")[1].encode()
        own_origin = request.origin in (None, f"http://{request.host}")
        if own_origin and secrets.compare_digest(given, secret.encode()):
            return None
        advice = "Open the whole address that simtag annotate printed.\n"
        return Response(advice, 403, mimetype="text/plain")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get(f"/{secret}/")
    @app.get(f"/{secret}/<name>")
    def page(name: str = "index.html") -> Response:
        path = files.get(name) or abort(404)
        return Response(path.read_bytes(), mimetype=_MEDIA_TYPES[path.suffix])

    @app.post(f"/{secret}/api/<action>")
    def act(action: str) -> Response | tuple[Response, int]:
        body = request.get_json()  # Refuses what a form on another site could send.
        if not isinstance(body, dict) or not isinstance(tab := body.pop("tab", None), str):
            abort(400)
        if body.pop("edition", None) != session.edition and action != "setup":
            return jsonify(stale=True), 409
        try:
            return _answer(session, action, tab, body)
        except SimtagError as error:
            return jsonify(error=str(error)), 409
        except (TypeError, ValueError) as error:
            return jsonify(error=f"the request was not understood ({error})"), 400

    return app


def serve(session: Session, port: int, announce: Callable[[Address], None]) -> None:
    """Run until interrupted."""
    with closing(session):
        address = Address(session.document.path, port)
        app = application(session, address.secret)
        server: Any = create_server(app, sockets=[address.listener], threads=_THREADS)
        announce(address)
        server.run()
