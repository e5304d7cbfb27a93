"""Chats and downloads of news."""

import json
from xml.sax.saxutils import escape

import pytest

import wordfield as wf

pytestmark = pytest.mark.filterwarnings("ignore:.*rows skipped")


@pytest.fixture
def documents(write, tokens):
    """The words of each document, and then its value in each of some columns."""

    def documents(name, content, *columns, **options):
        corpus = wf.read(write(name, content), **options)
        texts = [" ".join(tokens(corpus)[start:stop]) for start, stop in corpus.spans()]
        return list(zip(texts, *(corpus.metadata[column] for column in columns), strict=True))

    return documents


@pytest.mark.parametrize(
    ("stamp", "notice"),
    [
        ("{:02}/04/2021, 21:15 - ", "<Media omitted>"),
        ("4/{}/21, 9:15\u202fPM - ", "This message was deleted"),
        ("{:02}.04.21, 21:15 - ", "IMG-20210403-WA0001.jpg (Datei angehängt)"),
        ("{}/4/21, 9:15 p. m. - ", "<Multimedia omitido>"),
        ("{:02}-04-2021 21:15 - ", "locatie: https://maps.google.com/?q=52.1,4.3"),
        ("2021-04-{:02} 21 h 15\xa0-\xa0", "Ce message a été supprimé"),
        ("21/04/{:02}, 21:15 - ", "POLL:\nOPTION: (2 votes)"),
        ("{}.4.2021 klo 21.15 - ", "<Media jätettiin pois>"),
        ("2021/4/{} 下午9:15 - ", "<省略影音内容>"),
        ("2021. 4. {}. 오후 9:15 - ", "null"),
        ("{}\u200f/٤\u200f/٢٠٢١، ٩:١٥ م - ", "<تم استبعاد الوسائط>"),
        ("[{:02}/04/2021, 21:15:07] ", "\u200eimage omitted"),
        ("\u200e[{:02}.04.21, 21:15:07] ", "Plan.pdf • \u200e2 Seiten \u200eDokument weggelassen"),
        ("[4/{}/21, 9:15:07 PM] ", "\u200e<attached: 00000012-PHOTO.jpg>"),
        ("[21:15, {}/4/2021] ", "\u200eVoice call, \u200e2 min"),
        ("{:02}/04/21 21:15:07: ", "<image omitted>"),
    ],
)
def test_whatsapp_gives_the_messages_alone(documents, stamp, notice):
    early, late = stamp.format(3), stamp.format(25)
    chat = (
        f"{early}Messages and calls are end-to-end encrypted.\n"
        f"{early}Ann Lee: Plan: tea\n\nat 5 - or 6 \u200e<This message was edited>\n"
        f"{early}Bo: {notice}\n"
        f'{late}Bo changed the subject to "Tea: when"\n'
        f"{late}\u202a+1 555 0100\u202c: yes <3\n"
    )
    assert documents("chat.txt", chat, "speaker", "date") == [
        ("plan tea at 5 or 6", "Ann Lee", "2021-04-03"),
        ("yes 3", "+1 555 0100", "2021-04-25"),
    ]


def test_the_order_of_day_and_month_in_a_chat_is_never_a_guess(documents, write, lines_of):
    chat = "03/04/21, 09:15 - A: one\ntwo\n01/05/21, 09:15 - B: three"
    assert documents("a.txt", chat, "date") == [("one two", "2021-04-03"), ("three", "2021-05-01")]
    assert lines_of(write("a.txt", chat)) == "one:1 two:2 three:3"
    with pytest.warns(wf.WordfieldWarning, match="order of day and month"):
        assert documents("a.txt", chat.split("\n")[0], "date") == [("one", 2021)]
    chat = "23-11-14 09:15 - A: one\n23-11-28 09:15 - B: two\n"
    assert documents("a.txt", f"{chat}24-01-13 09:15 - A: three", "date")[2][1] == "2024-01-13"
    with pytest.warns(wf.WordfieldWarning, match="year first"):
        assert documents("a.txt", chat, "date")[0] == ("one", "2023-11-14")


def test_what_only_resembles_an_export_loses_nothing(words_of):
    assert words_of("a.txt", "14/03/2021, 09:15 - Rain.").endswith("2021 09 15 rain")
    log = "".join(f"14/03/2021, 09:15 - {line}\n" for line in ("Fog.", "Wind: west", "Rain."))
    assert {"fog", "wind", "rain"} <= {*words_of("a.txt", log).split()}
    assert words_of("a.txt", "Oar\nLength: 2 m\nEnd of it") == "oar length 2 m end of it"
    chat = "14/03/2021, 09:15 - A: <Media omitted>"
    assert words_of("a.txt", chat, include="notices") == "media omitted"


def test_telegram_gives_one_chat_or_all(documents):
    styled = ["un", {"type": "bold", "text": "tie"}, " it"]
    day = {"date": "2021-04-02T09:00:00"}
    chat = {
        "name": "Knots",
        "messages": [
            {"type": "service", **day, "actor": "Bo", "action": "pin_message", "text": ""},
            {"type": "message", **day, "from": "Ann", "text": styled, "text_entities": styled},
        ],
    }
    account = {"about": "Yours", "contacts": {"list": []}, "chats": {"list": [chat]}}
    expected = ("untie it", "Ann", "2021-04-02")
    assert documents("result.json", json.dumps(chat), "speaker", "date") == [expected]
    assert documents("all.json", json.dumps(account, indent=1), "speaker", "date", "chat") == [
        (*expected, "Knots")
    ]


def test_messenger_gives_what_was_typed(documents):
    def message(text, **more):
        texts = {"sender_name": "Zoë", "content": text}
        escaped = {key: value.encode().decode("latin-1") for key, value in texts.items()}
        return {**escaped, "timestamp_ms": 1600000000000, **more}

    messages = [
        message("Привет, l’été"),
        message("Zoë called you.", call_duration=9),
        message("Zoë sent an attachment.", share={"link": "x"}),
    ]
    export = {"participants": [{"name": name} for name in "abcd"], "messages": messages}
    encrypted = {"senderName": "Zoë", "text": "Привет, l’été", "timestamp": 1600000000000}
    for content in (export, {"participants": ["Zoë"], "messages": [encrypted]}):
        assert documents("message_1.json", json.dumps(content), "speaker", "date") == [
            ("привет l' été", "Zoë", "2020-09-13")
        ]


COVER = """Date and Time: Monday, May 4, 2020 1:00:00 PM
Job Number: 1234
Documents (2)
1. Bridge opens
Client/Matter: -None-
Search Terms: bridge
2. Ferry sold on May 1, 2011
Client/Matter: -None-
"""
UNI = """Bridge opens
The Mill Post
March 4, 2011 Friday, Late Edition
Copyright 2011 Mill Press All Rights Reserved
Section:\xa0NEWS; Pg. 6
Length:\xa09 words
Byline:\xa0By Ann Lee
Highlight: Since June 1, 2009
Body
MAYOR: cross it.
Subject: tolls
Notes were taken.
Graphic
The arch
Classification
Language: ENGLISH
Subject: BRIDGES (90%)
Load-Date: March 9, 2011
End of Document
Ferry sold on May 1, 2011
Weirblatt
12. Juni 2011 Sonntag
Length: 2 words
Body
Gone now.
Link zum PDF-Dokument
Load-Date: June 13, 2011
End of Document
"""
OLDER = """Download Request: Selected Items: 1-2
Source: All papers

                 1 of 2 DOCUMENTS

                  The Mill Post

               March 4, 2011 Friday
                     Scotland

Bridge opens

BYLINE: Ann Lee

SECTION: NEWS; Pg. 6
REGION-CODE: 7
LENGTH: 9 words

HIGHLIGHT: The bridge that the whole of the valley has been waiting for is at
last to open

MAYOR: cross it.
Subject: tolls
Notes were taken.

LOAD-DATE: March 9, 2011

LANGUAGE: ENGLISH

GRAPHIC: The arch

           Copyright 2011 Mill Press
              All Rights Reserved

               Dokument 2 von 2

                  Weirblatt

            Sonntag 12. Juni 2011

Ferry sold on
May 1, 2011

LÄNGE: 2 Wörter

Gone now.

           Copyright 2011 Weir Verlag
"""


@pytest.mark.parametrize("word", [False, True])
@pytest.mark.parametrize("text", [UNI, COVER + UNI, UNI.replace("\n", "\n\n"), OLDER], ids=len)
def test_a_nexis_download_has_a_document_for_each_article(documents, text, word):
    body = "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in text.split("\n"))
    file = ("a.DOCX", {"word/document.xml": f"<body>{body}</body>"}) if word else ("a.TXT", text)
    first = "bridge opens mayor cross it subject tolls notes were taken"
    assert documents(*file, "title", "source", "date", "byline") == [
        (first, "Bridge opens", "The Mill Post", "2011-03-04", "Ann Lee"),
        (
            "ferry sold on may 1 2011 gone now",
            "Ferry sold on May 1, 2011",
            "Weirblatt",
            "2011-06-12",
            None,
        ),
    ]


def test_an_article_is_cited_by_its_paper(write):
    corpus = wf.read(write("a.txt", UNI))
    [passage] = corpus.passages(corpus.find("tolls"))
    assert passage.citation == "Ann Lee, Bridge opens (2011-03-04), The Mill Post, NEWS; Pg. 6"
    assert passage.line == 11
    corpus = wf.read(write("a.txt", UNI.replace("Graphic", "Section: two\nGraphic")))
    assert corpus.metadata["section"][0] == "NEWS; Pg. 6"
