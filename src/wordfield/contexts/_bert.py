"""Models of the BERT and RoBERTa families, in int8 on ONNX Runtime, made from their weights."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from scipy.special import erf
from tokenizers import BertWordPieceTokenizer, Tokenizer

from ._checkpoint import WEIGHTS
from ._uses import Array

_FAMILIES = "bert", "roberta", "xlm-roberta", "camembert"
_USUAL = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
_CONTRIBUTED = "com.microsoft"  # the domain of the runtime's own operators
# Without VNNI, x86 adds two products of a byte and a weight in 16 bits, which 127 would overflow.
_LARGEST_WEIGHT = 63
_SPELLINGS = {
    "roberta.": "",
    "bert.": "",
    ".gamma": ".weight",
    ".beta": ".bias",
    "cls.predictions.transform.": "lm_head.",
    "cls.predictions.": "lm_head.",
    "layer_norm": "LayerNorm",
}


class Weights:
    """A checkpoint's tensors, by one name for both families.

    Unless it `is_bert`, only Transformers can run it.
    """

    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self._path, self._names = folder / WEIGHTS, {}
        usual = all(self.config.get(name, value) == value for name, value in _USUAL.items())
        if usual and self.config.get("model_type") in _FAMILIES and self._path.is_file():
            with safe_open(self._path, "numpy") as file:
                names = file.keys()
                if all(file.get_slice(name).get_dtype() != "BF16" for name in names):
                    self._names = {_respelled(name): name for name in names}
        self.is_bert = bool(self._names)
        self.has_head = {"lm_head.dense.weight", "lm_head.bias"} <= self._names.keys()

    def __getitem__(self, name: str) -> Array:
        if name not in self._names:
            raise ValueError(f"its weights lack {name}")
        # Closing it again keeps the file's pages out of memory.
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def with_bias(self, name: str) -> tuple[Array, Array]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def embeddings(self, pieces: Array) -> Array:
        """Some rows of a table that may be too large to hold."""
        distinct, places = np.unique(pieces.ravel(), return_inverse=True)
        with safe_open(self._path, "numpy") as file:
            table = file.get_slice(self._names["embeddings.word_embeddings.weight"])
            rows = np.concatenate([table[i : i + 1] for i in distinct.tolist()], dtype=np.float32)
        return rows[places].reshape(*pieces.shape, -1)


def _respelled(name: str) -> str:
    for old, new in _SPELLINGS.items():
        name = name.replace(old, new)
    return name


def _layer_norm(states: Array, gain: Array, shift: Array, epsilon: float = 1e-12) -> Array:
    centred = states - states.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(centred.var(axis=-1, keepdims=True) + epsilon) * gain + shift


class WordHead:
    """The part of a model that scores some `pieces` for a place, from its last layer."""

    def __init__(self, weights: Weights, pieces: Array) -> None:
        self._dense, self._norm = map(weights.with_bias, ["lm_head.dense", "lm_head.LayerNorm"])
        self._outputs, self._biases = weights.embeddings(pieces), weights["lm_head.bias"][pieces]

    def logits(self, states: Array) -> Array:
        hidden = states @ self._dense[0].T + self._dense[1]
        hidden = _layer_norm(hidden * (1 + erf(hidden / 2**0.5)) / 2, *self._norm)
        return hidden @ self._outputs.T + self._biases


class Bert:
    """Runs on the calling thread, and threads may share it."""

    pieces_at_once, threads = 256, None

    def __init__(self, folder: Path, weights: Weights) -> None:
        config, self._weights = weights.config, weights
        if (folder / "tokenizer.json").is_file():
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        else:
            settings = folder / "tokenizer_config.json"
            lower = not settings.is_file() or json.loads(settings.read_bytes()).get("do_lower_case")
            made = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lower is not False)
            self.tokenizer = Tokenizer.from_str(made.to_str())
        # RoBERTa counts its positions from just after the padding's id.
        first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        self._places = weights["embeddings.position_embeddings.weight"][first:]
        self._places += weights["embeddings.token_type_embeddings.weight"][0]
        self._norm = weights.with_bias("embeddings.LayerNorm")
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self.longest, self.n_pieces = len(self._places), config["vocab_size"]
        self.depth: int = config["num_hidden_layers"]
        self._layers = [_layer(weights, index, self._epsilon) for index in range(self.depth)]

    def run(self, ids: Array, rows: Array, layers: Sequence[int]) -> list[Array]:
        """After each of these `layers`, the states at some `rows` of the flattened `ids`."""
        states = self._weights.embeddings(ids) + self._places[: ids.shape[1]]
        states, found = _layer_norm(states, *self._norm, self._epsilon), []
        *lower, top = self._layers[: max(layers)]
        for layer in lower:
            [[flat]] = layer.run(None, {"states": states, "rows": np.arange(ids.size)})
            states = flat.reshape(states.shape)
            found.append(flat[rows])
        found.append(top.run(None, {"states": states, "rows": rows})[0][0])
        return [found[layer - 1] for layer in layers]


class _Graph:
    """ONNX nodes in the making. An input that is not a name becomes a constant."""

    def __init__(self) -> None:
        self.nodes, self.constants = list[Any](), list[Any]()

    def __call__(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        made = [f"node{len(self.nodes)}.{k}" for k in range(outputs)]
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, made, **attributes))
        return made[0] if outputs == 1 else made

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def product(self, states: str, matrix: Array, gain: Array | None = None) -> str:
        """states @ matrix.T in integers. Each row has its own scale, so its batch cannot alter it.

        The few dimensions that the layer norm's `gain` makes huge are evened out first.
        """
        if gain is not None:
            excess = np.maximum(np.abs(gain) / (np.median(np.abs(gain)) + 1e-20), 1)
            states, matrix = self("Div", states, excess), matrix * excess
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-20) / _LARGEST_WEIGHT
        weights = np.rint(matrix / scales[:, None]).astype(np.int8).T.copy()
        step, zero = np.float32(1 / 127), np.uint8(128)
        largest = self("Max", self("ReduceMax", self("Abs", states), axes=[-1]), np.float32(1e-20))
        whole = self("QuantizeLinear", self("Div", states, largest), step, zero)
        inputs = whole, weights, step, scales, zero
        return self("Mul", self("MatMulIntegerToFloat", *inputs, domain=_CONTRIBUTED), largest)


def _layer(weights: Weights, index: int, epsilon: float) -> onnxruntime.InferenceSession:
    """Attention sees every piece, and the rest is worked out only at the `rows`."""
    node, size, layer = _Graph(), weights.config["hidden_size"], f"encoder.layer.{index}"

    def residual(states: str, name: str, skipped: str) -> str:
        matrix, bias = weights.with_bias(f"{layer}.{name}.dense")
        summed = node("Add", node("Add", node.product(states, matrix), bias), skipped)
        norm = weights.with_bias(f"{layer}.{name}.LayerNorm")
        return node("LayerNormalization", summed, *norm, epsilon=epsilon)

    def at_rows(states: str) -> str:
        return node("Gather", node("Reshape", states, np.array([1, -1, size])), "rows", axis=1)

    parts = [weights.with_bias(f"{layer}.attention.self.{x}") for x in ("query", "key", "value")]
    matrix, bias = map(np.concatenate, zip(*parts, strict=True))
    below = f"encoder.layer.{index - 1}.output" if index else "embeddings"
    together = node.product("states", matrix, weights[f"{below}.LayerNorm.weight"])
    heads = weights.config["num_attention_heads"]
    parts = node("Split", together, axis=-1, outputs=3)
    attended = node("MultiHeadAttention", *parts, bias, domain=_CONTRIBUTED, num_heads=heads)
    middle = residual(at_rows(attended), "attention.output", at_rows("states"))
    matrix, bias = weights.with_bias(f"{layer}.intermediate.dense")
    wide = node.product(middle, matrix, weights[f"{layer}.attention.output.LayerNorm.weight"])
    result = residual(node("FastGelu", wide, bias, domain=_CONTRIBUTED), "output", middle)

    value = helper.make_tensor_value_info
    states = value("states", TensorProto.FLOAT, ["passages", "pieces", size])
    inputs = [states, value("rows", TensorProto.INT64, ["rows"])]
    outputs = [value(result, TensorProto.FLOAT, None)]
    graph = helper.make_graph(node.nodes, "layer", inputs, outputs, node.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    # The optimiser would fuse the layer norm with its sums, into an operator that is slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
