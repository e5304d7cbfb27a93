"""A Transformers model, run on passages. Importing this takes seconds, and needs the extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging import CRITICAL
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, needing, warn
from .._workers import thread_count
from ._pretrained_files import PURPOSE, first_line

with needing("transformers", PURPOSE):
    import torch
    import transformers

Use = tuple[str, str, str]  # the text before the target, the target, and the text after it

_MOST_PIECES = 256  # in a passage
_PIECES_AT_ONCE = {"cpu": 512}  # few enough that Ctrl-C is heard within a second
_PIECES_ON_A_GPU = 16384
_TOO_FOREIGN = 0.2  # the share of pieces that the encoder does not know


@dataclass(frozen=True)
class Pieces:
    """A passage as the network reads it, and which pieces are the target and its context."""

    ids: NDArray[np.int64]
    target: NDArray[np.bool_]
    context: NDArray[np.bool_]


class Network:
    """A model and its tokeniser. No code from the model's folder is ever run."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name = name
        self.device = torch.device("cpu")
        if torch.accelerator.is_available():
            self.device = torch.device(torch.accelerator.current_accelerator() or "cpu")
        try:
            self._tokenizer, self._model = _load(folder)
            # RoBERTa's first two positions are not for text.
            places = getattr(self._model.config, "max_position_embeddings", _MOST_PIECES + 2) - 2
            self._longest = min(self._tokenizer.model_max_length, _MOST_PIECES)
            if places > 0:
                self._longest = min(self._longest, places)
            self._model.to(self.device, torch.float32).eval()
            self._run(self.pieces([("a ", "b", " c")]))
        except Exception as error:  # A folder can be wrong in any way that its readers can fail.
            raise WordfieldError(
                f"{name} cannot be used as an encoder of text: {first_line(error)}."
            ) from error

    def pieces(self, uses: Sequence[Use]) -> list[Pieces]:
        """Each passage's pieces. One that is too long keeps those nearest to its target."""
        cut = self._tokenizer(
            ["".join(use) for use in uses],
            return_offsets_mapping=True,
            split_special_tokens=True,  # "[SEP]" in a book is text
            verbose=False,
        )
        found = []
        for row, (before, word, _) in enumerate(uses):
            starts, stops = np.reshape(cut["offset_mapping"][row], (-1, 2)).T
            is_text = np.array([part is not None for part in cut.sequence_ids(row)], bool)
            overlaps = np.minimum(stops, len(before + word)) - np.maximum(starts, len(before))
            # A target that the tokeniser drops, such as a control character, has the nearest piece.
            overlaps = np.where(is_text | ~is_text.any(), np.minimum(overlaps, 1), -np.inf)
            target = overlaps == overlaps.max()
            first, last = np.flatnonzero(target)[[0, -1]]
            places = np.arange(len(target))
            distances = np.maximum(np.maximum(first - places, places - last), 0)
            kept = np.sort(np.lexsort([distances, is_text])[: self._longest])
            ids = np.array(cut["input_ids"][row], np.int64)
            found.append(Pieces(ids[kept], target[kept], (is_text & ~target)[kept]))
        return found

    def encode(self, uses: Sequence[Use]) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
        """Batches of like length: the indices of the uses, and their (uses, 2, size) vectors."""
        passages = self.pieces(uses)
        self._check_language(passages)
        order = sorted(range(len(uses)), key=lambda row: -len(passages[row].ids))
        room = _PIECES_AT_ONCE.get(self.device.type, _PIECES_ON_A_GPU)
        while order:
            count = room // len(passages[order[0]].ids)
            rows, order = order[:count], order[count:]
            try:
                vectors = self._run([passages[row] for row in rows])
            except torch.OutOfMemoryError:
                raise WordfieldError(
                    f"The GPU has too little free memory for {self._name}. Free some, or set "
                    'CUDA_VISIBLE_DEVICES="" to use the CPU. What is done so far is cached.'
                ) from None
            yield rows, vectors

    def _check_language(self, passages: Sequence[Pieces]) -> None:
        ids = np.concatenate([passage.ids[passage.context] for passage in passages])
        if np.sum(ids == self._tokenizer.unk_token_id) > _TOO_FOREIGN * len(ids):
            warn(
                f"{self._name} cannot read much of this text, so its senses may be poor. "
                'Choose an encoder that knows the language, such as "multilingual".'
            )

    def _run(self, passages: Sequence[Pieces]) -> NDArray[np.float32]:
        """The mean of the last layer over each passage's target, and over its context."""
        shape = len(passages), max(len(passage.ids) for passage in passages)
        ids = np.full(shape, self._tokenizer.pad_token_id or 0, np.int64)
        attended = np.zeros(shape, np.int64)
        weights = np.zeros((shape[0], 2, shape[1]), np.float32)
        for row, passage in enumerate(passages):
            size = len(passage.ids)
            ids[row, :size], attended[row, :size] = passage.ids, 1
            context = passage.context if passage.context.any() else passage.target
            weights[row, :, :size] = passage.target, context
        weights /= weights.sum(axis=2, keepdims=True)
        inputs = [torch.from_numpy(array).to(self.device) for array in (ids, attended, weights)]
        with torch.inference_mode(), _threads():
            states = self._model(input_ids=inputs[0], attention_mask=inputs[1]).last_hidden_state
            vectors = (inputs[2] @ states).cpu().numpy()
        if not np.isfinite(vectors).all():
            raise WordfieldError(f"{self._name} gives vectors that are not finite.")
        return vectors


def _load(folder: Path) -> tuple[Any, Any]:
    local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    with _quiet():
        config = transformers.AutoConfig.from_pretrained(folder, **local)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **local)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its vocabulary is empty")
        if not tokenizer.is_fast:
            raise ValueError("its tokeniser does not say where in the text each piece is")
        model, loading = transformers.AutoModel.from_pretrained(
            folder, config=config, output_loading_info=True, **local
        )
    # Transformers fills in missing weights at random.
    unused = ("pooler", "decoder") if config.is_encoder_decoder else ("pooler",)
    if missing := sorted(key for key in loading["missing_keys"] if not key.startswith(unused)):
        raise ValueError(f"{len(missing)} of its weights are missing, such as {missing[0]}")
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        raise ValueError("its tokeniser has more pieces than its model")
    return tokenizer, model.get_encoder() if config.is_encoder_decoder else model


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading prints a bar, and a table of the weights that only pretraining needed."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _threads() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(thread_count())
    try:
        yield
    finally:
        torch.set_num_threads(before)
