"""The page's server, asked without a browser."""

import json
import time
import uuid

import pytest

from simtag.annotation.serving import server


class Client:
    def __init__(self, path, output=None, tags=None, annotated=(), **options):
        self.session = server.open_session(str(path), output, tags, annotated, options)
        self.web = server.application(self.session, "secret").test_client()

    def post(self, action, tab="one", **body):
        body |= {"tab": tab, "edition": self.session.edition}
        reply = self.web.post(f"/secret/api/{action}", json=body)
        return reply.get_json() if reply.is_json else reply.data

    def step(self, action, **body):
        return self.post(action, id=uuid.uuid4().hex, **body)

    def label(self, position, tag, old="_", **body):
        return self.step("change", kind="label", changes=[[position, old, tag]], **body)

    def word(self, **body):
        while (reply := self.post("word", **body)).get("waiting"):
            assert not reply["progress"]["problem"]
            time.sleep(0.02)
        return reply["word"]

    def relabel(self, form, tag):
        """The first word of that form, whatever label it has."""
        document = self.session.document
        position = document.text.words.tolist().index(form)
        assert self.label(position, tag, document.tag(position))["step"]

    @property
    def tags(self):
        return [entry["tag"] for entry in self.post("setup")["tags"]]

    @property
    def labels(self):
        """As the page has them, after it has looked at its files."""
        self.post("setup")
        document = self.session.document
        pairs = zip(document.text.words.tolist(), document.tags().tolist(), strict=True)
        return [pair for pair in pairs if pair[1] != "_"]

    def download(self, action, folder):
        """Returns the file. What the page says of it is the `remark`."""
        reply = self.web.post(f"/secret/api/{action}", json={"tab": "one"})
        assert not reply.is_json, reply.get_json()
        about = json.loads(reply.headers["X-Download"])
        (path := folder / about["name"]).write_bytes(reply.data)
        self.remark = about["remark"]
        return path

    def answer_all(self, tag):
        """The words that were asked."""
        asked = []
        while word := self.word():
            asked.append(word["form"])
            self.label(word["position"], tag)
        return asked


@pytest.fixture
def open_page():
    clients = []
    yield lambda *given, **options: clients.append(Client(*given, **options)) or clients[-1]
    for client in clients:
        client.session.close()
