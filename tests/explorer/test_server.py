"""What the server refuses, and that it says why."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

MAP = "/api/map?books=0-3&order=1&weighting=probability"


def ask(url, path, method="GET", body=None, **headers):
    """The path goes out exactly as written, which higher-level clients would not allow."""
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_the_page_is_served_under_a_policy_that_allows_only_itself(live):
    response = ask(live, "/")
    assert "<math" in response.text
    assert response.getheader("Content-Security-Policy").startswith("default-src 'self'")
    assert ask(live, "/live.js").getheader("Content-Type").startswith("text/javascript")


@pytest.mark.parametrize("path", ["/", MAP])
@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("example.org", 400), ("127.0.0.1.example.org", 400), ("", 400)],
)
def test_only_its_own_host_names_are_answered(live, path, host, status):
    assert ask(live, path, Host=host).status == status


def test_another_site_may_link_to_the_page_but_not_ask_questions(live):
    assert ask(live, "/", Sec_Fetch_Site="cross-site").status == 200
    assert ask(live, MAP, Sec_Fetch_Site="cross-site").status == 403


@pytest.mark.parametrize(
    "path",
    [
        "/../_app.py",
        "/%2e%2e/_app.py",
        "/map/../../_app.py",
        "/..%5c_app.py",
        "/%00",
        "/" + "a" * 999,
    ],
)
def test_no_file_outside_the_assets_is_served(live, path):
    assert ask(live, path).status == 404


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/api/secrets", 404, "No such question"),
        ("/api/map?books=0&order=1", 400, "weighting is missing"),
        (MAP.replace("order=1", "order=one"), 400, "whole number"),
        (MAP.replace("order=1", "order=9"), 400, "8"),
        (MAP.replace("probability", "cosine"), 400, "hellinger"),
        (MAP.replace("0-3", "0-999999999"), 400, "from 0 to 3"),
        (MAP.replace("0-3", "3-1"), 400, "from 0 to 3"),
        (MAP.replace("0-3", ""), 400, "Every book is off"),
        ("/api/responding?x=nan&y=0", 400, "x must be a number"),
        ("/api/copy?kind=page&text=2&more=0", 400, "text must be 0 or 1"),
        ("/api/trend?text=bank&over=" + "a" * 1001, 400, "over is longer than"),
        ("/api/field?text=", 400, "Give a word"),
        ("/api/field?text=rivre", 404, "river"),
        ("/api/field?text=%ff%00", 404, "never seen"),
        ("/api/field?text=" + "a" * 1001, 400, "longer than 1,000"),
        ("/api/field?text=" + "a" * 20_000, 414, "longer than"),
        ("/api/comparison?a=0-1&b=1", 400, "one side only"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_bad_request_gets_a_reason(live, path, status, reason):
    response = ask(live, path)
    assert (response.status, reason in response.text) == (status, True)
    assert response.getheader("Content-Type").startswith("text/plain")


def test_only_its_own_page_may_change_anything(live, planted_model):
    own = {
        "Origin": live.rstrip("/"),
        "Wordfield_Stamp": ask(live, "/").getheader("Wordfield-Stamp"),
    }
    path = f"/api/edit?word=bank&revision={planted_model.edits.current('bank')[1]}"
    rename = b'{"action": "rename", "sense": 0, "label": "x"}'
    for wrong in ({"Origin": "null"}, {"Wordfield_Stamp": "old"}, {"Sec_Fetch_Site": "same-site"}):
        assert ask(live, path, "POST", rename, **own | wrong).status == 403
    assert ask(live, path, "POST", rename).status == 403
    assert ask(live, path).status == 404
    assert ask(live, path, "PUT", rename, **own).status == 405
    assert ask(live, path + "x", "POST", rename, **own).status == 409
    for body in (b"", b"[]", b'{"action": "rename"}', rename.replace(b"0", b"9")):
        assert ask(live, path, "POST", body, **own).status == 400
    assert planted_model.senses("bank")[0].label != "x"


@pytest.mark.parametrize(
    "question",
    [
        "summary",
        "status",
        "word?word=bank&books=0-3&order=1&weighting=ppmi",
        "ladder?books=0",
        "walk?books=0&order=2&seed=1",
        "plane",
        "field?text=bank",
        "similarity?first=bank&second=river",
        "responding?x=0&y=0",
        "senses?word=bank&books=0-3",
        "comparison?a=0-1&b=2-3",
        "shift?a=0-1&b=2-3&word=bank",
    ],
)
def test_the_questions_of_the_first_release_are_answered(live, question):
    assert ask(live, f"/api/{question}").status == 200
