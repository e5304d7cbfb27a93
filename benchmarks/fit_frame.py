"""Fit the frame that turns the English encoder's states into points, and write it in the package.

    python benchmarks/fit_frame.py semcor.tsv.xz

The table has the columns word, sense, before, form and after. The shipped frame was fitted to the
development half of SemCor-WSI (Mosolova, Candito and Ramisch), which is drawn from SemCor 3.0
(Princeton University; Miller, Leacock, Tengi and Bunker, 1993).

The frame damps the directions in which uses of one sense differ, such as inflection, and stresses
those in which senses and words do.
"""

import re
import sys
from pathlib import Path

import numpy as np
from _labelled import read_labelled

import wordfield as wf
from wordfield import contexts
from wordfield._progress import silent

FEWEST, MOST = 5, 36  # uses of a word
RIDGE, SIZE, WORDS_EACH_SIDE = 2, 256, 12


def quote(row):
    """SemCor's tokens as they were printed."""
    before, after = row["before"].split(" "), row["after"].split(" ")
    sides = " ".join(before[-WORDS_EACH_SIDE - 2 :]), " ".join(after[: WORDS_EACH_SIDE + 2])
    before, after = (re.sub(r"`` | ''", '"', re.sub(r" (?=[,.;:?!)])", "", s)) for s in sides)
    return before, row["form"], after


def covariance(rows):
    rows = np.concatenate(rows)
    return rows.T @ rows / len(rows)


def main(path):
    rng = np.random.default_rng(0)
    words = [
        [rows[i] for i in rng.permutation(len(rows))[:MOST]]
        for rows in read_labelled(path).values()
        if len(rows) >= FEWEST
    ]
    encoder = contexts.Pretrained(contexts.full_name("english"), wf.sample(), silent)
    found = dict(encoder.states([quote(row) for rows in words for row in rows], False, None))
    states = np.array([found[i][0] for i in range(len(found))], float)
    mean, deviation = states.mean(axis=0), states.std(axis=0)
    edges = np.cumsum([len(rows) for rows in words])[:-1]

    within, senses, centres = [], [], []
    for rows, own in zip(words, np.split((states - mean) / deviation, edges), strict=True):
        labels = np.array([row["sense"] for row in rows])
        centres.append(own.mean(axis=0, keepdims=True))
        for uses in (own[labels == label] for label in np.unique(labels)):
            if len(uses) > 1:
                within.append((uses - uses.mean(axis=0)) * np.sqrt(len(uses) / (len(uses) - 1)))
            if len(uses) < len(own):
                senses.append((uses.mean(axis=0) - centres[-1]) * np.sqrt(len(uses)))

    values, axes = np.linalg.eigh(covariance(within))
    whitening = axes / np.sqrt(values + RIDGE * values.mean())
    between = sum(each / np.trace(each) for each in map(covariance, (senses, centres)))
    values, axes = np.linalg.eigh(whitening.T @ between @ whitening)
    frame = whitening @ (axes * np.sqrt(values.clip(0)))[:, : -SIZE - 1 : -1] / deviation[:, None]
    np.savez_compressed(
        Path(contexts.__file__).with_name("english_frame.npz"),
        fingerprint=encoder.fingerprint,
        mean=np.float32(mean),
        axes=np.float16(frame / np.abs(frame).max()),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
