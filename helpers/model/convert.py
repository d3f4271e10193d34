"""Turn a SmolLM2 safetensors file into the quantised GGUF file that the engine reads."""

from collections.abc import Callable
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 type of the weights)
import numpy as np
from safetensors import safe_open

from helpers.model import tokenizer
from helpers.model.catalog import ChatModel

ROWS_AT_A_TIME = 2048  # bounds the memory that quantising takes
HEAD_SIZE = 64
Quantisation = gguf.GGMLQuantizationType


def convert(model: ChatModel, source: Path, target: Path, report: Callable[[float], None]) -> None:
    """Write `target` one tensor at a time, reporting the fraction done."""
    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.layers)
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, model)
    with safe_open(source, "numpy") as weights:
        shapes = {name: weights.get_slice(name).get_shape() for name in weights.keys()}  # noqa: SIM118
    for name, shape in shapes.items():
        kind = _quantisation(model, name, shape)
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, kind)))
        gguf_name = gguf_names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor_info(str(gguf_name), shape, np.dtype("float32"), size, raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, shape) in enumerate(shapes.items(), 1):
            writer.write_tensor_data(_quantise(_read(source, name), _quantisation(model, name, shape)))
            report(done / len(shapes))
    finally:
        writer.close()


def _quantisation(model: ChatModel, name: str, shape: list[int]) -> Quantisation:
    if len(shape) == 1:
        return Quantisation.F32
    return Quantisation.Q8_0 if "embed_tokens" in name else gguf.GGMLQuantizationType[model.quantisation]


def _read(source: Path, name: str) -> np.ndarray:
    # Opened for each tensor, so that pages already read do not stay in memory.
    with safe_open(source, "numpy") as weights:
        tensor: np.ndarray = weights.get_tensor(name)
    if "q_proj" in name or "k_proj" in name:
        # llama.cpp rotates neighbouring rows of a head; the original pairs its two halves.
        halves = tensor.reshape(-1, 2, HEAD_SIZE // 2, tensor.shape[1])
        return halves.swapaxes(1, 2).reshape(tensor.shape)
    return tensor


def _quantise(tensor: np.ndarray, kind: Quantisation) -> np.ndarray:
    parts = np.split(tensor, range(ROWS_AT_A_TIME, len(tensor), ROWS_AT_A_TIME))
    return np.concatenate([gguf.quantize(part.astype(np.float32), kind) for part in parts])


def _describe(writer: gguf.GGUFWriter, model: ChatModel) -> None:
    writer.add_name(model.name)
    writer.add_context_length(8192)
    writer.add_block_count(model.layers)
    writer.add_embedding_length(model.heads * HEAD_SIZE)
    writer.add_feed_forward_length(model.feed_forward)
    writer.add_head_count(model.heads)
    writer.add_head_count_kv(model.key_value_heads)
    writer.add_rope_dimension_count(HEAD_SIZE)
    writer.add_rope_freq_base(model.rope_theta)
    writer.add_layer_norm_rms_eps(1e-5)

    definition = tokenizer.definition()
    vocabulary = definition["model"]["vocab"]
    control = {token["id"] for token in definition["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in control else gguf.TokenType.NORMAL for i in range(len(vocabulary))]
    )
    writer.add_token_merges(definition["model"]["merges"])
    writer.add_bos_token_id(tokenizer.MESSAGE_START)
    writer.add_eos_token_id(tokenizer.MESSAGE_END)
    writer.add_add_bos_token(False)
