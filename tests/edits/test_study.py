"""Random work by several writers, with restarts and rebuilds, beside a plain model of the state."""

import random
from collections import Counter

import pytest

import wordfield as wf

BUILDS = [(("ash", "beech", "cedar"), 0), (("delta", "cedar", "beech", "ash", "elm"), 0)]
ASIDE = "aside"


def positions(model):
    """Each use of "bank" in the books that every build has, by its passage."""
    passages = model.corpus.passages(model.corpus.find("bank"), 4)
    return {(p.book, p.text): p.position for p in passages if p.book in BUILDS[0][0]}


class Study:
    """`done` has each state of the senses and its author; `undone` those that redo would bring."""

    def __init__(self, path, built, rng):
        self.path, self.built, self.rng, self.seen = path, built, rng, Counter()
        self.done, self.undone = [({"name": "money"}, None)], []
        self.answers, self.hand = {}, None
        first = self.open()
        first.keep(first.senses("bank").rename("bank/a", "money"))
        self.restart(everyone=True)

    def open(self):
        model = wf.load(self.path)
        model.use_edits(f"{self.path}.edits.json")
        return model

    def restart(self, everyone=False):
        if everyone:
            self.writers = [self.open(), self.open()]
            self.at = positions(self.writers[0])
        self.writers[self.rng.randrange(2)] = self.open()

    def rebuild(self):
        names, seed = self.rng.choice(BUILDS)
        self.built(*names, seed=seed).save(self.path)
        self.restart(everyone=True)

    def changed(self, senses):
        """Some edit that changes the state, and the state after it."""
        state, passage = self.done[-1][0], self.rng.choice(sorted(self.at)[:12])
        if self.rng.random() < 0.25:
            name = f"name {self.seen.total()} {self.rng.random()}"
            return senses.rename("bank/a", name), state | {"name": name}
        tag = self.rng.choice([t for t in ("bank/a", "bank/b", ASIDE) if t != state.get(passage)])
        at = [self.at[passage]]
        if state.get(passage) == ASIDE and self.rng.random() < 0.5:
            return senses.restore(at), {k: v for k, v in state.items() if k != passage}
        edited = senses.set_aside(at) if tag == ASIDE else senses.retag(at, tag)
        return edited, state | {passage: tag}

    def edit(self, writer=None):
        writer = writer or self.rng.choice(self.writers)
        edited, state = self.changed(writer.senses("bank"))
        writer.keep(edited)
        self.done, self.undone = [*self.done, (state, writer)], []

    def stale_edit(self):
        writer = self.rng.choice(self.writers)
        stale, _ = self.changed(writer.senses("bank"))
        self.edit()
        with pytest.raises(wf.EditConflict):
            writer.keep(stale)

    def edit_and_save(self):
        """By a program that holds its edits in memory, while another may write."""
        model = wf.load(self.path)
        edited, state = self.changed(model.senses("bank"))
        model.keep(edited)
        if self.rng.random() < 0.5:
            self.edit()
            if self.done[-1][0] != state:
                with pytest.raises(wf.EditConflict):
                    model.save(self.path)
        else:
            self.audit()
            model.save(self.path)
            self.done, self.undone = [*self.done, (state, model)], []

    def undo(self, redo=False):
        writer = self.rng.choice(self.writers)
        source, target = (self.undone, self.done) if redo else (self.done, self.undone)
        act = writer.redo if redo else writer.undo
        if redo and not source:
            with pytest.raises(wf.WordfieldError, match="no edit"):
                act("bank")
        elif not redo and len(source) == 1:
            return
        elif source[-1][1] is not writer and any(by is writer for _, by in source + target):
            self.seen["refused"] += 1
            with pytest.raises(wf.EditConflict, match="made elsewhere"):
                act("bank")
        else:
            self.seen["redone" if redo else "undone"] += 1
            act("bank")
            target.append(source.pop())

    def redo(self):
        self.undo(redo=True)

    def audit(self):
        writer, passages = self.rng.choice(self.writers), {at: p for p, at in self.at.items()}
        audit = (writer.audits("bank") or [writer.audit("bank", 8)])[0]
        state = self.done[-1][0]
        open_ = [at for at in audit.positions if at in passages and passages[at] not in state]
        at, answer = self.rng.choice(open_), self.rng.choice(["bank/a", "bank/b", "none"])
        writer.keep(audit.answer({at: answer}))
        self.answers[passages[at]] = answer

    def attach(self):
        tables = self.rng.choice(self.writers).tables
        if self.hand and self.rng.random() < 0.4:
            self.hand = tables.remove("hands.csv")
            return
        self.hand, table = self.rng.choice("XYZ"), self.path.with_name("hands.csv")
        table.write_text(f"file,hand\nash,{self.hand}\nbeech,W\n")
        tables.attach(table)

    def check(self, model):
        senses, passages = model.senses("bank"), {at: p for p, at in self.at.items()}
        own = senses.positions[senses.by_user]
        state = {"name": senses["bank/a"].label} | {passages[at]: ASIDE for at in senses.aside}
        state |= {
            passages[at]: senses[i].key
            for at, i in zip(own, senses.labels_at(own).tolist(), strict=True)
        }
        assert state == self.done[-1][0]
        given = [pair for audit in model.audits("bank") for pair in audit.answers.items()]
        expected = {p: answer for p, answer in self.answers.items() if state.get(p) != ASIDE}
        assert {passages[at]: answer for at, answer in given} == expected
        hands = {*model.corpus.metadata.get("hand", ())} - {None}
        assert hands == ({self.hand, "W"} if self.hand else set())


ACTS = {
    "edit": 6,
    "undo": 5,
    "redo": 4,
    "audit": 3,
    "stale_edit": 1,
    "edit_and_save": 2,
    "attach": 1,
    "restart": 2,
    "rebuild": 1,
}


@pytest.mark.parametrize("seed", range(3))
def test_no_work_is_lost_and_none_appears(path, built, seed):
    study = Study(path, built, rng := random.Random(seed))
    for act in [*ACTS, *rng.choices(list(ACTS), list(ACTS.values()), k=50)]:
        getattr(study, act)()
        study.seen[act] += 1
        study.check(rng.choice([*study.writers, wf.load(path)]))
    assert study.seen["refused"] and study.seen["undone"] and study.seen["redone"]
