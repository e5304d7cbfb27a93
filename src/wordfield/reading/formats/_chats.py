"""Exports of chats: each message with its speaker and date, less the app's own notices.

WhatsApp's are text. Telegram's and Messenger's are JSON, and so are read as tables.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from .._dates import Date, date, date_text, day_comes_first
from .._documents import Document, prose
from .._settings import ReadLog

_DIRECTION = "\u200e\u200f\u202a-\u202e\u2066-\u2069"
_D = f"[{_DIRECTION}]?"
_DATE = rf"(\d{{1,4}}){_D}([-/.]) ?(\d\d?){_D}[-/.] ?(\d{{1,4}})"
_TIME = r"\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?"
_WORD = r"[^\d\n\[\]:]{0,16}?"  # Such as "klo", "p. m." or "下午".
# iOS has "[stamp] ", or "stamp: " in old versions, and Android "stamp - ". Some put the time first.
_STAMP = re.compile(
    rf"^[{_DIRECTION}]*\[?(?:{_DATE}{_WORD}{_TIME}{_WORD}|{_TIME}{_WORD}\s{_D}{_DATE}{_D})"
    r"(?:\]|[^\S\n][-–]|:)[^\S\n](?:(?P<name>[^\n:\"“„«]{1,60}):(?:[^\S\n]|$))?",
    re.MULTILINE,
)
# WhatsApp translates these, and on Android sets them apart in no other way.
_PLAIN_NOTICES = (
    "null|(?:this message was|you) deleted(?: this message)?|waiting for this message"
    "|missed (?:voice|video) call|live location shared"
    "|(?:image|video|audio|sticker|gif|document|contact card) omitted"
    "|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|verpasster \\w+anruf"
    "|ce message a été supprimé|vous avez supprimé ce message|appel \\w+ manqué"
    "|se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado"
    "|(?:es[st]a )?mensagem (?:foi )?apagada|você apagou esta mensagem"
    "|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    "|dit bericht is verwijderd|(?:je hebt|u hebt) dit bericht verwijderd"
    "|(?:данное|это) сообщение (?:было )?удалено|вы удалили данное сообщение|bu mesaj silindi"
    "|このメッセージは削除されました|此訊息已刪除|삭제된 메시지입니다|تم حذف هذه الرسالة"
)
_FILES = r"jpe?g|png|webp|gif|opus|mp[34]|m4a|aac|3gp|mov|pdf|vcf|docx?|xlsx?|pptx?|txt|zip"
_NOTICE = (
    rf"(?im)\A{_D}(?:{_PLAIN_NOTICES})\.?\s*\Z"
    r"|(?<!\S)\u200e?<[^\W\d][^<>\n]{2,200}> *$"  # <Media omitted>, <This message was edited>
    rf"|\A[^\n]{{1,200}}(?:\.(?:{_FILES})|-WA\d+\.) \([^()\n]{{3,40}}\) *$"  # (file attached)
    r"|^[^\n]{0,200}: https://maps\.google\.com/\?q=\S+"
    r"|^\u200e?(?-i:POLL|OPTION):| \(\u200e?\d+ votes?\)$"
)
_ANDROID_NOTICE = re.compile(_NOTICE)
# iOS puts a direction mark before its own words, and a document's name before that.
_IOS_NOTICE = re.compile(rf"{_NOTICE}|(?:^[^\n]{{1,200}} • )?\u200e[^\n]*")
_MESSENGER_NOTICE = re.compile(
    r".{1,60} sent (?:an attachment|a (?:photo|video|sticker|GIF|voice message|live location))\."
    r"|(?:.{1,60} r|R)eacted \S+ to your message ?|Liked a message"
    r"|You are now connected on Messenger\.?"
)


def is_whatsapp(head: str) -> bool:
    """Whether a text starts with dated lines, of which half have a name, or a third if names recur.

    A diary or a log has such lines too, and now and then a colon.
    """
    first = _STAMP.search(head, 0, 1000)
    if not first or len(head[: first.start()].strip().splitlines()) > 3:
        return False
    names = [stamp["name"] for stamp in _STAMP.finditer(head)]
    named = list(filter(None, names))
    return (3 if 2 * len({*named}) <= len(named) else 2) * len(named) >= len(names)


def whatsapp_documents(text: str, record: ReadLog) -> Iterator[Document]:
    record.format = "WhatsApp"
    stamps = list(_STAMP.finditer(text))
    dates = _dates(stamps, record)
    yield Document(prose([text[: stamps[0].start()]], record))
    line = 1 + text.count("\n", 0, stamps[0].start())
    stops = [*(stamp.start() for stamp in stamps[1:]), len(text)]
    for stamp, stop, day in zip(stamps, stops, dates, strict=True):
        message = text[stamp.end() : stop]
        if stamp["name"] or not record.leaves_out("notices"):
            notice = _IOS_NOTICE if "]" in stamp[0] else _ANDROID_NOTICE
            said = notice.sub(lambda own: "" if record.leaves_out("notices") else own[0], message)
            name = re.sub(rf"[{_DIRECTION}]|^\W*~", "", stamp["name"] or "")
            cells = {"speaker": name, "date": date_text(day) if day else ""}
            yield Document(prose([said], record, line), cells.items())
        line += message.count("\n")


def _dates(stamps: list[re.Match[str]], record: ReadLog) -> list[Date | None]:
    """Day and month are in the order that some date shows, or in which time never runs back."""
    written = [tuple(filter(None, stamp.groups()[:8])) for stamp in stamps]
    distinct = list(dict.fromkeys(written))
    year_first = _year_comes_first(distinct, record)
    days = {parts: _in_full(*parts, year_first=year_first) for parts in distinct}

    def rises(day_first: bool) -> bool:
        return all(a <= b for a, b in pairwise(date(day, day_first) or () for day in days.values()))

    order = day_comes_first(days.values())
    if order is None and rises(True) != rises(False):
        order = rises(True)
    known = {parts: date(day, order) for parts, day in days.items()}
    if vague := [days[parts] for parts, value in known.items() if len(value or ()) < 3]:
        record.warnings.append(
            f"its dates, such as {vague[0]}, do not show the order of day and month, or are of "
            "another calendar, so at most their years are known. Export a longer part of the chat."
        )
    return [known[parts] for parts in written]


def _year_comes_first(days: list[tuple[str, ...]], record: ReadLog) -> bool:
    """As in 21/03/25. A chat has more days than years, and none is from before 2009."""
    firsts, months, lasts = ([int(day[k]) for day in days] for k in (0, 2, 3))
    if not (12 < min(firsts) <= max(firsts) < 50 and max(months) <= 12 and max(lasts) <= 31):
        return False
    found = min(lasts) < 9 or (len({*firsts}) < len({*lasts}) and firsts == sorted(firsts))
    if found and min(lasts) >= 9 and lasts == sorted(lasts):
        record.warnings.append("its dates were read with the year first, but it may come last.")
    return found


def _in_full(first: str, separator: str, second: str, third: str, *, year_first: bool) -> str:
    """With its century and in ASCII digits. Thai and Persian years cannot be those of a chat."""
    numbers, at = [int(first), int(second), int(third)], 0 if year_first or first[3:] else 2
    numbers[at] += 2000 * (numbers[at] < 100)
    return separator.join(map(str, numbers)) + "?" * (not 2009 <= numbers[at] < 2050)


def account_messages(account: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of all its chats, if it is Telegram's export of a whole account."""
    chats = _objects(account.get("chats"), "list") + _objects(account.get("left_chats"), "list")
    return [{"chat": chat.get("name"), **m} for chat in chats for m in _objects(chat, "messages")]


def _objects(holder: Any, key: str) -> list[dict[str, Any]]:
    items = holder.get(key) if isinstance(holder, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def as_message(entry: dict[str, Any]) -> dict[str, Any]:
    """A JSON object that is a message of Telegram or Messenger, made plain. Any other, as it is."""
    if "timestamp_ms" in entry and "sender_name" in entry:
        entry = {key: _unescaped(value) for key, value in entry.items()}
        key, speaker, time = "content", entry["sender_name"], entry["timestamp_ms"]
    elif "timestamp" in entry and "senderName" in entry and "text" in entry:  # An encrypted chat.
        key, speaker, time = "text", entry["senderName"], entry["timestamp"]
    elif entry.get("type") in ("message", "service") and "date" in entry and "text" in entry:
        key, speaker, time = "text", entry.get("from") or entry.get("actor"), entry["date"]
    else:
        return entry
    text = entry.get(key) or ""
    if isinstance(text, list):  # Styled text and links are objects among the strings.
        text = "".join(str(p.get("text", "") if isinstance(p, dict) else p) for p in text)
    notice = any(map(entry.get, ("is_unsent", "isUnsent", "call_duration", "missed")))
    if notice or entry.get("type") in ("Call", "Subscribe", "Unsubscribe", "placeholder"):
        text = ""
    others = {name: value for name, value in entry.items() if not isinstance(value, list | dict)}
    said = "" if key == "content" and _MESSENGER_NOTICE.fullmatch(str(text)) else text
    return {"speaker": speaker, "date": time, **others, key: said}


def _unescaped(value: Any) -> Any:
    """Facebook escapes each byte of UTF-8 as a character of its own."""
    with suppress(AttributeError, UnicodeError):
        return value.encode("latin-1").decode()
    return value
