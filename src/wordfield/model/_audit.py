"""An audit: a random sample of a word's uses, and what one person says each of them means.

An answer is kept as it was given, with the senses that there were to choose from. It is carried
over to the present senses whenever it is read, so no later edit, undo or rebuild can spoil it.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import WordfieldError, counted, some
from .._tables import Table
from .._version import __version__
from ..contexts import Array
from ..edits import Edits, Json, revision_of
from ._accuracy import Agreement, Judged, Precision, agreement, measured
from ._sampling import AuditSample, draw, in_frame, sample_with
from ._sense import Shown

NO, NONE = "no", "none"  # The other answers are keys.
_SPLIT = 0.3  # A sense that has lost this share of its passages to a new one counts as split.


class Audit(Table):
    """One `auditor`'s answers, with each sense's precision and recall in `rows`.

    From `Senses.audit`, `Model.audit` or `Model.audits`. `Model.keep` stores it under its `name`.
    """

    def __init__(self, shown: Shown, record: Json, name: str = "") -> None:
        self._shown, self._record, self._passages = shown, record, record["passages"]
        self._unsaved = frozenset[int]()  # the passages whose answers `keep` has to write
        self._unsigned = False  # Nothing tells whose answers these are.
        self.word, self.auditor, self.design = record["word"], record["auditor"], record["design"]
        sample = [(passage["text"], passage["tag"]) for passage in self._passages]
        self.name = name or f"{self.word}-{revision_of([sample, self.design, self.auditor])[:6]}"

    def __repr__(self) -> str:
        return f"<Audit {self.name}: {len(self.answers):,} of {len(self.positions):,} answered>"

    def __str__(self) -> str:
        return self.methods

    def _find(self, anchors: list[Json]) -> Array:
        """The position of each, or -1 if it is set aside, filtered out, or not in these texts."""
        word = self._shown._word
        positions = np.append(word.hits.positions, -1)[word.anchors.find(anchors)]
        return np.where(np.isin(positions, self._shown.positions), positions, -1)

    @cached_property
    def _places(self) -> Array:
        return self._find(self._passages)

    @cached_property
    def _taught(self) -> Array:
        return np.isin(self._places, self._shown.positions[self._shown.by_user])

    @cached_property
    def _answered(self) -> list[int]:
        return [k for k, p in enumerate(self._passages) if "answer" in p and self._places[k] >= 0]

    @property
    def positions(self) -> list[int]:
        """The sample, in the order of asking. Wherever one stops, it is a random sample."""
        answered = np.isin(np.arange(len(self._places)), self._answered)
        return self._places[answered | ((self._places >= 0) & ~self._taught)].tolist()

    @property
    def answers(self) -> dict[int, str]:
        """Each answer as it was given: a sense's key, "no" or "none"."""
        return {int(self._places[k]): self._passages[k]["answer"] for k in self._answered}

    @property
    def tags(self) -> dict[int, tuple[str, str]]:
        """The key and label that the machine gave each passage, when it was drawn or judged."""
        lists = self._record["senses"].items()
        labels = {(name, sense["key"]): sense["label"] for name, one in lists for sense in one}
        pairs = zip(self._places.tolist(), self._passages, strict=True)
        return {at: (p["tag"], labels[p["senses"], p["tag"]]) for at, p in pairs if at >= 0}

    @cached_property
    def unanswered(self) -> list[int]:
        """The positions still to ask about, with those whose answer names a sense split since."""
        judged = self._judged
        vague = (judged.possible.sum(axis=1) > 1) & ~judged.taught & ~self._refusals
        settled = set(judged.positions[~vague].tolist())
        return [position for position in self.positions if position not in settled]

    @property
    def _refusals(self) -> Array:
        return np.array([answer == NO for answer in self.answers.values()], bool)

    def answer(self, answers: Mapping[int, Any], *, as_drawn: bool = False) -> "Audit":
        """This audit with more answers: a sense, True, False, "none", or None to take one back.

        With `as_drawn` they are of the tags and senses that the sample was drawn with, as on a
        sheet. Raises WordfieldError for a position outside the sample, or an unknown sense.
        """
        shown, passages = self._shown, list(self._passages)
        numbers = {position: k for k, position in enumerate(self._places.tolist()) if position >= 0}
        name, listed = ("", []) if as_drawn else _offered(shown)
        inventories = ({name: listed} if name else {}) | self._record["senses"]
        for position, given in answers.items():
            if (k := numbers.get(position)) is None:
                raise WordfieldError(f"Position {position} is not in the sample of this audit.")
            passages[k] = {part: x for part, x in passages[k].items() if part != "answer"}
            if given is None:
                continue
            if not as_drawn:
                _refuse_taught(self._taught[k])
                tag = listed[shown.labels_at([position])[0]]["key"]
                passages[k] |= {"tag": tag, "senses": name}
            passages[k]["answer"] = _understood(given, passages[k], inventories)
        record = self._record | {"senses": inventories, "passages": passages}
        audit = Audit(shown, record, self.name)
        audit._places, audit._unsigned = self._places, self._unsigned
        audit._unsaved = self._unsaved | {numbers[position] for position in answers}
        return audit

    def _successors(self, name: str) -> tuple[Array, Array]:
        """Which present senses each of an inventory's has become, and which were made since.

        A sense is known by its label, by its key if that still holds its passages, and else by
        where most of them are. Those passages are its marks and its confirmed tags.
        """
        then, now = self._record["senses"][name], self._shown._word.keys
        confirmed = [p for p in self._passages if p.get("answer") == p["tag"]]
        shares, became = np.zeros((len(then), len(now))), np.zeros((len(then), len(now)), bool)
        same = np.zeros(len(now), bool)
        for i, old in enumerate(then):
            own = [p for p in confirmed if p["senses"] == name and p["tag"] == old["key"]]
            found = self._find([*old["marks"], *own])
            tags = self._shown.labels_at(found[found >= 0])
            shares[i] = np.bincount(tags, minlength=len(now)) / max(len(tags), 1)
            holds = (shares[i] >= _SPLIT) | (not len(tags))
            known = [j for j in range(len(now)) if self._shown[j].label == old["label"]]
            known += [j for j, key in enumerate(now) if key == old["key"] and holds[j]]
            same[known[:1]] = True
            became[i, known[:1] or (shares[i].argmax() if len(tags) else slice(None))] = True
        return became | ((shares >= _SPLIT) & ~same), became.sum(axis=0) == 0

    @cached_property
    def _judged(self) -> Judged:
        positions, taught = self._places[self._answered], self._taught[self._answered]
        passages, tags = (
            [self._passages[k] for k in self._answered],
            self._shown.labels_at(positions),
        )
        possible = np.zeros((len(passages), len(self._shown._word.keys)), bool)
        carried = {name: self._successors(name) for name in {p["senses"] for p in passages}}
        for row, passage in enumerate(passages):
            keys = np.array([sense["key"] for sense in self._record["senses"][passage["senses"]]])
            (became, new), tagged = carried[passage["senses"]], keys == passage["tag"]
            named = ~tagged if passage["answer"] == NO else keys == passage["answer"]
            possible[row] = became[named].any(axis=0)
            possible[row, tags[row]] |= new[tags[row]]  # which could not be chosen then
            if taught[row] and not became[tagged][0, tags[row]]:
                tags[row] = became[tagged][0].argmax()  # The machine gets no credit for it.
        weights = np.array([passage["weight"] for passage in passages], float)
        return Judged(positions, weights, tags, taught, possible)

    @cached_property
    def rows(self) -> list[Precision]:
        """A `Precision` for each of the present senses."""
        judged, keys = self._judged, self._shown._word.keys
        # The answered passages of each tag stand for its unanswered ones too.
        drawn = np.unique([p["tag"] for p in self._passages], return_inverse=True)[1]
        mass = np.bincount(drawn, [p["weight"] for p in self._passages])
        own = drawn[self._answered]
        answered = np.bincount(own, judged.weights, len(mass))
        judged = judged._replace(weights=judged.weights * mass[own] / answered[own])
        complete = "sense" not in self.design and mass[answered > 0].sum() >= 0.9 * mass.sum()
        complete &= "count" in self.design or len(mass) > 1 or len(keys) == 1
        return [measured(k, self._shown[i].label, i, judged, complete) for i, k in enumerate(keys)]

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row as a dictionary, with None for what was not measured."""
        for row in super().records():
            yield {k: None if isinstance(x, float) and isnan(x) else x for k, x in row.items()}

    def agreement(self, other: "Audit") -> Agreement:
        """How far another person's audit agrees. Raises WordfieldError if they share no answer."""
        both = self, Audit(self._shown, other._record)
        mine, theirs = (audit._judged.positions for audit in both)
        shared, *rows = np.intersect1d(mine, theirs, return_indices=True)
        if other.word != self.word or not len(shared):
            raise WordfieldError("These two audits have judged no passage in common.")
        pairs = list(zip(both, rows, strict=True))
        named = [audit._judged.possible[own] for audit, own in pairs]
        if not any(audit._refusals[own].any() for audit, own in pairs):
            return agreement(named[0], named[1], "senses")
        at = np.arange(len(shared)), self._judged.tags[rows[0]]
        return agreement(named[0][at], named[1][at], "verdicts")

    @property
    def drawn(self) -> str:
        """How the passages were drawn, in words."""
        design, sense = self.design, self.design.get("sense")
        within = f'within each period of "{design["by"]}"' if "by" in design else ""
        parts = [
            "drawn at random" if "count" in design else "which we chose and take as random",
            f"from {sense}" if sense else "" if within else "from each sense",
            within,
            f"in {some(design['books'])}" if "books" in design else "",
            f'where "{design["where"]}"' if "where" in design else "",
        ]
        return " ".join(filter(None, parts))

    @property
    def methods(self) -> str:
        """Sentences for a methods section."""
        judged = self._judged
        precision = "; ".join(
            f'not measured for "{row.label}"'
            if isnan(row.precision)
            else f'{row.precision:.0%} for "{row.label}" ({row.right} of {row.judged}; '
            f"{row.low:.0%} to {row.high:.0%})"
            for row in self.rows
        )
        recall = "; ".join(
            f'{row.recall:.0%} for "{row.label}" ({row.recall_low:.0%} to {row.recall_high:.0%})'
            for row in self.rows
            if not isnan(row.recall)
        )
        vague = len(set(self.unanswered) & set(self.answers))
        lost = sum("answer" in passage for passage in self._passages) - len(judged.positions)
        taught = int(judged.taught.sum())
        notes = {
            "Later tagged by hand, and counted with the machine's earlier tag": taught,
            "Judged before their sense was divided, which widens the intervals": vague,
            "Also judged, but set aside or outside these texts": lost,
        }
        return (
            f"{_origin(self._shown)} We read "
            f"{counted(len(judged.positions), 'automatically tagged passage')}, {self.drawn}, "
            "checked their tags, and weighted each by the uses it stands for. Precision (with its "
            f"95% Wilson interval) was {precision}.{recall and f' Recall was {recall}.'}"
        ) + "".join(f" {what}: {count:,}." for what, count in notes.items() if count)

    def _keep_in(self, edits: Edits) -> None:
        """Only the new answers are written, so that another writer's stay."""

        def merged(stored: Json | None) -> Json:
            stored = stored or self._record
            passages = [
                self._passages[k] if k in self._unsaved else passage
                for k, passage in enumerate(stored["passages"])
            ]
            inventories = self._record["senses"] | stored["senses"]
            used = {name: inventories[name] for name in sorted({p["senses"] for p in passages})}
            return stored | {"senses": used, "passages": passages}

        if self._unsigned and (present := edits.section("audits").get(self.name)):
            pairs = zip(present["passages"], self._passages, strict=True)
            if any(len({a.get("answer"), b.get("answer")} - {None}) > 1 for a, b in pairs):
                self.name += f"-{revision_of(self.answers)[:3]}"  # They may be another person's.
        edits.change("audits", self.name, merged)
        self._unsigned = False


def _origin(shown: Shown) -> str:
    """How the senses were made, and only such work of the user's as their entry shows."""
    entry = shown._word.entry
    encoder = Path(entry.encoder).name if Path(entry.encoder).is_absolute() else entry.encoder
    # Merging, splitting, recutting and teaching leave a sense with no stability.
    revised = entry.origin == "edited" and any(isnan(sense.stability) for sense in entry.senses)
    made = "induced and then revised" if revised else "induced"
    made = "tagged from our examples" if entry.origin == "taught" else made
    work = [
        ("named {}", sum(bool(sense.name) for sense in entry.senses), "sense"),
        ("typed {}", sum(len(sense.examples) for sense in entry.senses), "example"),
        ("tagged {} by hand", int(shown.by_user.sum()), "use"),
        ("set {} aside", len(shown.aside), "use"),
    ]
    done = " and ".join(verb.format(counted(count, noun)) for verb, count, noun in work if count)
    return (
        f'The senses of "{shown.word}" were {made} with wordfield {__version__} and the encoder '
        f"{encoder}.{done and f' We {done}.'}"
    )


def evidence(audit: Audit) -> tuple[Judged, Array, Array]:
    """The answers; and of the senses' uses, those they stand for and those the user had tagged."""
    shown = audit._shown
    inside = in_frame(shown._corpus, audit.design, shown.positions)
    tagged = np.isin(shown.positions, audit._find(audit._record["tagged"]))
    return audit._judged, inside & ("sense" not in audit.design), tagged


def _offered(shown: Shown) -> tuple[str, list[Json]]:
    """The present senses, each marked by its clearest passages, and a name for that list."""
    listed = []
    for index, key in enumerate(shown._word.keys):
        marks = shown._word.anchors.name(shown._rows_at(shown.examples(index, None, 5)))
        listed.append({"key": key, "label": shown[index].label, "marks": marks})
    return revision_of(listed)[:6], listed


def _refuse_taught(taught: bool) -> None:
    if taught:
        raise WordfieldError("An audit judges the machine's tags, and some of these are yours.")


def _understood(given: Any, passage: Json, inventories: Json) -> str:
    """An answer as it is stored."""
    if isinstance(given, bool | np.bool_):
        return passage["tag"] if given else NO
    senses, name = inventories[passage["senses"]], getattr(given, "key", given)
    keys = [sense["key"] for sense in senses]
    spellings = [*keys, *(key.rpartition("/")[2] for key in keys), *(s["label"] for s in senses)]
    for spelling, key in zip(spellings, keys * 3, strict=True):
        if isinstance(name, str) and spelling.casefold() == name.strip().casefold():
            return key
    if name in (NO, NONE):
        return name
    raise WordfieldError(
        f'"{given}" is no answer. An answer is True or False, "none", or the right sense: '
        f"{', '.join(keys)}."
    )


def _begun(shown: Shown, sample: AuditSample, auditor: str) -> Audit:
    """An audit of this sample, with no answers."""
    word, anchors, (name, listed) = shown.word, shown._word.anchors, _offered(shown)
    here = np.isin(sample.positions, shown.positions[~shown.by_user])
    rows, weights = shown._rows_at(sample.positions[here]), sample.weights[here].round(6).tolist()
    if not len(rows):
        raise WordfieldError(f'The machine has tagged no use of "{word}" in these texts.')
    columns = zip(anchors.name(rows), weights, shown._word.tags_at(rows), strict=True)
    passages = [a | {"weight": w, "senses": name, "tag": listed[t]["key"]} for a, w, t in columns]
    tagged = anchors.name(shown._rows[np.isin(shown.positions, sample.tagged)])
    record = {"word": word, "auditor": auditor, "design": sample.design, "senses": {name: listed}}
    return Audit(shown, record | {"tagged": tagged, "passages": passages})


def _resumed(audits: list[Audit], auditor: str) -> Audit:
    """This person's among some audits of one design; or else the latest's sample, unanswered."""
    if own := [audit for audit in audits if audit.auditor == auditor]:
        return own[-1]
    latest = audits[-1]
    blank = [{k: x for k, x in passage.items() if k != "answer"} for passage in latest._passages]
    return Audit(latest._shown, latest._record | {"auditor": auditor, "passages": blank})


def stored(shown: Shown) -> list[Audit]:
    """A word's audits, oldest first, with the samples that have no answer yet."""
    records = shown._inventory.edits.section("audits").items()
    return [Audit(shown, r, name) for name, r in records if r["word"] == shown.word]


def of_design(shown: Shown, design: Json, auditor: str) -> Audit:
    alike = [audit for audit in stored(shown) if audit.design == design]
    return _resumed(alike, auditor) if alike else _begun(shown, draw(shown, design), auditor)


def of_answers(shown: Shown, answers: Mapping[int, Any], auditor: str) -> Audit:
    if not isinstance(answers, Mapping) or all(answer is None for answer in answers.values()):
        raise WordfieldError(
            "An audit takes True or False, or the right sense, for some positions."
        )
    positions = shown._word.hits.positions[shown._rows_at(answers)]
    _refuse_taught(not np.isin(positions, shown.positions[~shown.by_user]).all())
    audit = _begun(shown, sample_with(shown, positions), auditor)
    audit._unsigned = not auditor
    return audit.answer(dict(zip(positions.tolist(), answers.values(), strict=True)))


def audit_of_sheet(shown: Shown, tags: Mapping[int, str], auditor: str) -> Audit:
    """This person's audit of the sample in which these positions had the tags with these keys."""

    def fits(audit: Audit) -> bool:
        own = {at: key.casefold() for at, (key, _) in audit.tags.items()}
        return all(own.get(at) == key.casefold() for at, key in tags.items())

    if alike := list(filter(fits, stored(shown))):
        return _resumed(alike, auditor)
    positions = np.intersect1d(list(tags), shown.positions[~shown.by_user])
    if len(positions) and fits(audit := _begun(shown, sample_with(shown, positions), auditor)):
        return audit
    raise WordfieldError(
        f'These are not the machine\'s tags of "{shown.word}", and no sample of them is '
        "kept. If the senses or the texts have changed, draw a new sample."
    )
