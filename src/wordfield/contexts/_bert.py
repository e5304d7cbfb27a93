"""Models of the BERT and RoBERTa families, in int8 on ONNX Runtime, made from their weights."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np

from ._checkpoint import WEIGHTS
from ._uses import Array

_FAMILIES = "bert", "roberta", "xlm-roberta", "camembert"
_CONTRIBUTED = "com.microsoft"  # the domain of the runtime's own operators
# Without VNNI, x86 adds two products of a byte and a weight in 16 bits, which 127 would overflow.
_LARGEST_WEIGHT = 63
_HEADS = (
    ("cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions"),
    ("lm_head.dense", "lm_head.layer_norm", "lm_head"),
)
_TABLE = "embeddings.word_embeddings.weight"


class Weights:
    """A checkpoint's tensors, by the names that the two families share."""

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        from safetensors import safe_open

        self.config, self._path = config, folder / WEIGHTS
        self._open = lambda: safe_open(self._path, "numpy")
        with self._open() as file:
            self._names = {_plain(name): name for name in file.keys()}  # noqa: SIM118
            self.kinds = {file.get_slice(name).get_dtype() for name in self._names.values()}

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        """None for a checkpoint that only Transformers can run."""
        config = json.loads((folder / "config.json").read_bytes())
        usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
        if config.get("model_type") not in _FAMILIES or not (folder / WEIGHTS).is_file():
            return None
        weights = cls(folder, config)
        plain = all(config.get(name, value) == value for name, value in usual.items())
        return weights if plain and "BF16" not in weights.kinds else None

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Array:
        if name not in self:
            raise ValueError(f"its weights lack {name}")
        with self._open() as file:  # Closing it again keeps the file's pages out of memory.
            return file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def rows(self, name: str, ids: Array) -> Array:
        """Some rows of a table that may be too large to hold."""
        distinct, places = np.unique(ids.ravel(), return_inverse=True)
        with self._open() as file:
            table = file.get_slice(self._names[name])
            rows = np.concatenate([table[i : i + 1] for i in distinct.tolist()], dtype=np.float32)
        return rows[places].reshape(*ids.shape, -1)

    def norm(self, name: str) -> tuple[Array, Array]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


def _plain(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _layer_norm(states: Array, gain: Array, shift: Array, epsilon: float) -> Array:
    centred = states - states.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(centred.var(axis=-1, keepdims=True) + epsilon) * gain + shift


class WordHead:
    """The part of a model that proposes words for a place, from its last layer."""

    def __init__(self, weights: Weights, dense: str, norm: str, output: str) -> None:
        self._weights, self._norm = weights, weights.norm(norm)
        self._dense, self._biases = weights.norm(dense), weights[f"{output}.bias"]

    @classmethod
    def of(cls, weights: Weights | None) -> Self | None:
        for names in _HEADS:
            if weights and f"{names[0]}.weight" in weights and f"{names[2]}.bias" in weights:
                return cls(weights, *names)
        return None

    def outputs(self, pieces: Array) -> tuple[Array, Array]:
        """The weights and biases of these pieces."""
        return self._weights.rows(_TABLE, pieces), self._biases[pieces]

    def logits(self, states: Array, outputs: tuple[Array, Array]) -> Array:
        from scipy.special import erf

        hidden = states @ self._dense[0].T + self._dense[1]
        hidden = _layer_norm(hidden * (1 + erf(hidden / 2**0.5)) / 2, *self._norm, 1e-12)
        return hidden @ outputs[0].T + outputs[1]


class Bert:
    """Runs on the calling thread, and threads may share it. A layer is made when first needed."""

    pieces_at_once, threads = 256, None

    def __init__(self, folder: Path, weights: Weights) -> None:
        from tokenizers import BertWordPieceTokenizer, Tokenizer

        config = weights.config
        self.depth: int = config["num_hidden_layers"]
        self._weights, self._epsilon = weights, config.get("layer_norm_eps", 1e-12)
        self._sessions: dict[int, Any] = {}
        self._making = Lock()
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
        self.longest, self.n_pieces = len(self._places), config["vocab_size"]

    @cached_property
    def _norm(self) -> tuple[Array, Array]:
        return self._weights.norm("embeddings.LayerNorm")

    def run(self, ids: Array, rows: Array, layers: Sequence[int]) -> list[Array]:
        """After each of these `layers`, the states at some `rows` of the flattened `ids`."""
        states = self._weights.rows(_TABLE, ids) + self._places[: ids.shape[1]]
        states, found = _layer_norm(states, *self._norm, self._epsilon), {}
        for layer in range(1, max(layers)):
            flat = self._layer(layer, states, np.arange(ids.size))
            states, found[layer] = flat.reshape(states.shape), flat[rows]
        found[max(layers)] = self._layer(max(layers), states, rows)
        return [found[layer] for layer in layers]

    def _layer(self, number: int, states: Array, rows: Array) -> Array:
        with self._making:
            if number not in self._sessions:
                self._sessions[number] = _session(self._weights, number - 1, self._epsilon)
        return self._sessions[number].run(None, {"states": states, "rows": rows})[0][0]


class _Graph:
    """ONNX nodes in the making. An input that is not a name becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        from onnx import helper

        made = [f"node{len(self.nodes)}.{k}" for k in range(outputs)]
        self.nodes.append(helper.make_node(kind, [*map(self._name, inputs)], made, **attributes))
        return made[0] if outputs == 1 else made

    def _name(self, value: Any) -> str:
        from onnx import numpy_helper

        if isinstance(value, str):
            return value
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


def _session(weights: Weights, index: int, epsilon: float) -> Any:
    """One layer. Attention sees every piece, and the rest is worked out only at the `rows`."""
    import onnxruntime
    from onnx import TensorProto, helper

    node, size, layer = _Graph(), weights.config["hidden_size"], f"encoder.layer.{index}."

    def dense(states: str, *names: str, after: str | None = None) -> tuple[str, Array]:
        matrix, bias = map(
            np.concatenate, zip(*(weights.norm(layer + n) for n in names), strict=True)
        )
        return node.product(states, matrix, weights[f"{after}.weight"] if after else None), bias

    def residual(states: str, name: str, skipped: str) -> str:
        product, bias = dense(states, f"{name}.dense")
        summed, norm = node("Add", node("Add", product, bias), skipped), f"{layer}{name}.LayerNorm"
        return node("LayerNormalization", summed, *weights.norm(norm), epsilon=epsilon)

    def at_rows(states: str) -> str:
        return node("Gather", node("Reshape", states, np.array([1, -1, size])), "rows", axis=1)

    before = f"encoder.layer.{index - 1}.output.LayerNorm" if index else "embeddings.LayerNorm"
    parts = (f"attention.self.{part}" for part in ("query", "key", "value"))
    together, bias = dense("states", *parts, after=before)
    attended = node(
        "MultiHeadAttention",
        *node("Split", together, axis=-1, outputs=3),
        bias,
        domain=_CONTRIBUTED,
        num_heads=weights.config["num_attention_heads"],
    )
    middle = residual(at_rows(attended), "attention.output", at_rows("states"))
    wide = dense(middle, "intermediate.dense", after=f"{layer}attention.output.LayerNorm")
    result = residual(node("FastGelu", *wide, domain=_CONTRIBUTED), "output", middle)

    value = helper.make_tensor_value_info
    states = value("states", TensorProto.FLOAT, ["passages", "pieces", size])
    inputs = [states, value("rows", TensorProto.INT64, ["rows"])]
    outputs = [value(result, TensorProto.FLOAT, None)]
    graph = helper.make_graph(node.nodes, "layer", inputs, outputs, node.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    # The optimiser would fuse the layer norm with its sums, into an operator that is slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
