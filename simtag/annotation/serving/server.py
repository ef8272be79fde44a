"""Serving the page, to this computer and to those who know its address."""

import json
import secrets
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, make_response, request
from waitress.server import create_server

from simtag.annotation.serving.address import HOST, Address
from simtag.annotation.serving.document import Files
from simtag.annotation.serving.material import Material
from simtag.annotation.serving.offering import Wishes, read_tags
from simtag.annotation.serving.places import place_of_labels
from simtag.annotation.serving.session import Session
from simtag.formats.reading import Reading
from simtag.system.errors import SimtagError
from simtag.system.paths import Paths

PAGE = Path(__file__).parent.parent / "page"
# Named here, because Windows takes them from its registry, where a script may be text/plain.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
_ACTIONS = "setup word sentence elsewhere labels doubts change undo redo".split()
_DOWNLOADS = ("tagged_source", "tagged_text", "model")
_THREADS = 8  # Labelling goes on while a few tabs wait for a review or a download.


def open_session(
    file: str, output: str | None, tags: str | None, annotated: Paths, options: Mapping[str, Any]
) -> Session:
    """`options` are `SuggestingOptions`."""
    reading = Reading.of(options)
    named = read_tags(tags, reading)
    material = Material.of(annotated, options, named)
    wishes = Wishes(named, material.options["tag_column"], material.tags(named))
    reading = replace(reading, tokenizer=material.tokenizer or reading.tokenizer)
    path = place_of_labels(file, output, reading)
    if path == file:
        material.tokenizer = None  # The file's own words teach it.
    return Session(Files(path, None if path == file else file, reading), wishes, material)


def _download(session: Session, action: str) -> Response:
    if session.trouble:
        raise SimtagError(session.trouble)
    name, content, remark = getattr(session.desk.finisher, action)()
    about = {"X-Download": json.dumps({"name": name, "remark": remark})}
    return Response(content, mimetype="application/octet-stream", headers=about)


def _answer(session: Session, action: str, tab: str, arguments: dict[str, Any]) -> Response:
    edition = arguments.pop("edition", None)
    with session.lock:
        session.follow_files()
        (session.tabs.leave if action == "leave" else session.tabs.hear)(tab)
    if action in _DOWNLOADS:  # Of the text as it is now, whichever the tab shows.
        return _download(session, action)
    if action == "review":
        session.desk.reviewer.check()
        action = "doubts"
    with session.lock:
        if edition != session.edition and action != "setup":
            return make_response(jsonify(stale=True), 409)
        reply = getattr(session.desk, action)(tab, **arguments) if action in _ACTIONS else {}
        progress = session.desk.progress(tab)
        progress["problem"] = session.trouble or progress["problem"]
        return jsonify(reply | {"progress": progress})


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
        try:
            return _answer(session, action, tab, body)
        except SimtagError as error:
            return jsonify(error=str(error)), 409
        except (TypeError, ValueError) as error:
            return jsonify(error=f"the request was not understood ({error})"), 400

    return app


def listen(session: Session, port: int) -> Address:
    address = Address(session.document.path, port)
    session.folder.keepers["address"] = address.save
    return address


def serve(session: Session, port: int, announce: Callable[[Address], None]) -> None:
    """Run until interrupted."""
    with closing(session):
        address = listen(session, port)
        app = application(session, address.secret)
        server: Any = create_server(app, sockets=[address.listener], threads=_THREADS)
        announce(address)
        server.run()
