import json
import threading

import pytest
from conftest import INPUTS, STORY

from simtag import SimtagError
from simtag.annotation import server
from simtag.annotation.choosing import Chooser
from simtag.annotation.session import wilson
from simtag.formats.base import Reading
from simtag.formats.tagset import UPOS
from simtag.tagger.resources import Resources


@pytest.fixture
def open_page():
    sessions = []

    def open_page(path, output=None, tags=None):
        sessions.append(
            server.open_session(str(path), output, Reading(), tags or {}, Resources(), 0)
        )
        return sessions[-1], server.application(sessions[-1]).test_client()

    yield open_page
    for session in sessions:
        session.close()


def post(client, action, **body):
    return client.post(f"/api/{action}", json=body).get_json()


def test_labels_go_beside_plain_text_and_a_restart_resumes(open_page, write, tmp_path):
    text = write("story.txt", STORY.read_text())
    session, client = open_page(text)
    assert post(client, "label", position=3, tag="NOUN")["saved"]
    assert "4\tgate\t_\tNOUN\t" in (tmp_path / "story.conllu").read_text()
    with pytest.raises(SimtagError, match="open in another"):
        open_page(text)
    session.close()
    session, client = open_page(text)
    assert post(client, "next")["labelled"] == 1 and text.read_text() == STORY.read_text()
    session.close()
    with pytest.raises(SimtagError, match="holds another text"):
        open_page(write("story.txt", "Something else."))


def test_conllu_is_filled_in_place_and_undo_restores_it(open_page, write):
    original = (INPUTS / "keep-everything.conllu").read_text().replace("\tNOUN\t", "\t_\t")
    path = write("a.conllu", original)
    _, client = open_page(path)
    word = post(client, "next")["word"]
    assert post(client, "label", position=word["position"], tag="NOUN")["word"] is None
    assert path.read_bytes() == (INPUTS / "keep-everything.conllu").read_bytes()
    assert post(client, "undo", position=word["position"], tag="NOUN")["word"]["form"] == "mercado"
    assert path.read_text() == original


def test_neither_a_second_tab_nor_an_editor_loses_a_label(open_page, write, tmp_path):
    _, client = open_page(write("a.txt", "one two three"), tags={"N": "", "V": ""})
    assert post(client, "next")["word"]["position"] != post(client, "next")["word"]["position"]
    post(client, "label", position=0, tag="N")
    assert not post(client, "label", position=0, tag="V")["saved"]
    post(client, "undo", position=0, tag="V")
    saved = tmp_path / "a.conllu"
    assert "1\tone\t_\t_\tN\t" in saved.read_text()
    saved.write_text("# mine\n" + saved.read_text())
    assert "changed by another program" in post(client, "label", position=1, tag="V")["error"]
    assert saved.read_text().startswith("# mine")


def test_other_hosts_origins_and_bad_requests_are_refused(open_page, write):
    _, client = open_page(write("a.txt", "one two"))
    label = {"position": 0, "tag": "NOUN"}
    assert client.get("/", headers={"Host": "other.example"}).status_code == 400
    assert (
        client.post(
            "/api/label", json=label, headers={"Origin": "http://other.example"}
        ).status_code
        == 403
    )
    assert (
        client.post("/api/label", data=json.dumps(label), content_type="text/plain").status_code
        == 415
    )
    for bad in ({"position": -1}, {"position": "0"}, {"tag": "A\tB"}, {"tag": []}):
        assert client.post("/api/label", json=label | bad).status_code == 409
    assert post(client, "next")["labelled"] == 0
    assert "default-src 'self'" in client.get("/api/setup").headers["Content-Security-Policy"]


def test_the_page_does_not_wait_for_training(open_page, write, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(Chooser, "opinion", lambda *_: release.wait() and None)
    _, client = open_page(write("a.txt", STORY.read_text()))
    view = post(client, "next")
    while view["word"]:
        view = post(client, "label", position=view["word"]["position"], tag="X")
    release.set()
    assert view["labelled"] == view["words"] == 28


def test_wilson_interval():
    assert wilson(8, 10) == pytest.approx([49.02, 94.33], abs=0.01)


@pytest.mark.parametrize(
    "tags", [list(UPOS), ["n", "N1", "ñ", "ስም", "$.", "$,"], [f"N{i}" for i in range(80)]]
)
def test_no_shortcut_begins_another(tags):
    keys = list(server.shortcuts(tags).values())
    assert len(keys) == len(tags) and all(len(key) <= 2 for key in keys)
    assert all(sum(other.startswith(key) for other in keys) == 1 for key in keys)
