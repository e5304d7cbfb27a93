"""Any text model that Transformers has the code for, on any device. It needs the extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging import CRITICAL
from pathlib import Path
from typing import Any

from .._errors import WordfieldError, needing
from .._workers import thread_count
from ._uses import Array

with needing("transformers", "An encoder on a GPU, or outside the BERT and RoBERTa families,"):
    import torch
    import transformers

    from .._device import find_device


class Transformer:
    """A model in float32, and its tokeniser. No code from the model's folder is ever run."""

    threads = 1  # PyTorch has its own.

    def __init__(self, folder: Path, where: str) -> None:
        self._device = find_device(where)
        tokenizer, self._model = _load(folder)
        self._model.to(self._device, torch.float32).eval()
        self.tokenizer, config = tokenizer.backend_tokenizer, self._model.config
        self.depth: int = config.num_hidden_layers
        self.n_pieces: int = self._model.get_input_embeddings().num_embeddings
        # RoBERTa's first two positions are not for text, and XLNet gives -1 for no limit.
        places = getattr(config, "max_position_embeddings", -1) - 2
        self.longest: int = min(tokenizer.model_max_length, places if places > 0 else 512)
        # On a CPU, few enough that Ctrl-C is heard within a second.
        self.pieces_at_once = 256 if self._device.type == "cpu" else 16384

    def run(self, ids: Array, rows: Array, layers: Sequence[int]) -> list[Array]:
        """After each of these `layers`, the states at some `rows` of the flattened `ids`."""
        before = torch.get_num_threads()
        torch.set_num_threads(thread_count())
        try:
            with torch.inference_mode():
                pieces, wanted = (torch.from_numpy(x).to(self._device) for x in (ids, rows))
                states = self._model(input_ids=pieces, output_hidden_states=True).hidden_states
                return [states[layer].flatten(0, 1)[wanted].cpu().numpy() for layer in layers]
        except torch.OutOfMemoryError:
            raise WordfieldError(
                f"{self._device} has too little free memory for the encoder. Free some, or unset "
                "WORDFIELD_DEVICE to use the CPU. What is done so far is cached."
            ) from None
        finally:
            torch.set_num_threads(before)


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
