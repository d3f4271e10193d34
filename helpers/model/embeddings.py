"""The embeddings endpoint, on all-MiniLM-L6-v2. Each text has its own recording, so any batch finds it."""

import base64
from functools import cache, partial
from typing import Any

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from helpers import vocabularies
from helpers.markup import printable
from helpers.model import recordings, rules, weights
from helpers.model.catalog import EMBEDDING
from helpers.model.rules import Json, Refusal

MAX_TOKENS = 512
MAX_TOKENS_IN_ALL = 300_000  # in one request, as at OpenAI
_MAX_CHARACTERS = 100_000


def _text(param: str, value: Any) -> None:
    if type(value) in (int, list):
        raise rules.unsupported(param, "It has its own vocabulary, so each input must be a string, not token ids.")
    rules.of_type(str)(param, value)


_request = rules.fields(
    {
        "model": rules.model_among([EMBEDDING.name], "Pass model=helpers.EMBEDDING_MODEL."),
        "input": rules.string_or(rules.array(_text, 2048)),
        "encoding_format": rules.one_of("float", "base64"),
        "user": rules.of_type(str),
        "dimensions": rules.refused("Its vectors have 384 numbers, and were not trained to be shortened."),
    },
    required=("model", "input"),
)


def create(body: Json) -> Json:
    _request("", body)
    texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
    encoded = [_accepted_tokens(text) for text in texts]
    if (total := sum(map(len, encoded))) > MAX_TOKENS_IN_ALL:
        message = f"'input' holds {total:,} tokens, but may have at most {MAX_TOKENS_IN_ALL:,}. Send it in parts."
        raise Refusal(message, "input")
    data, origins = [], set()
    for index, (text, tokens) in enumerate(zip(texts, encoded, strict=True)):
        answer = recordings.answer("embedding", EMBEDDING, {"input": text}, partial(_embed, tokens))
        vector = next(answer.events)["vector"]
        if body.get("encoding_format") != "base64":
            vector = np.frombuffer(base64.b64decode(vector), "<f4").tolist()
        data.append({"object": "embedding", "index": index, "embedding": vector})
        origins.add(answer.origin)
    return {
        "object": "list",
        "model": EMBEDDING.name,
        "data": data,
        "usage": {"prompt_tokens": total, "total_tokens": total},
        "system_fingerprint": min(origins),  # "local" if any text ran live
    }


@cache
def _tokenizer() -> CompiledTokenizer:
    return Tokenizer.from_file(str(vocabularies.FOLDER / "minilm.json")).compile()


def tokens_of(text: str) -> list[int]:
    return list(_tokenizer().encode(printable(text), encode_special_tokens=True, padding=None, truncation=None).ids)


def _accepted_tokens(text: str) -> list[int]:
    if not text:
        raise Refusal("'input' holds an empty string. Leave empty texts out.", "input")
    if len(text) > _MAX_CHARACTERS or len(tokens := tokens_of(text)) > MAX_TOKENS:
        message = f"This model's maximum context length is {MAX_TOKENS} tokens a text. Split the longer texts."
        raise Refusal(message, "input")
    return tokens


@cache
def _session() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave idle cores to the engine
    return onnxruntime.InferenceSession(weights.verified_path(EMBEDDING), options, ["CPUExecutionProvider"])


def _embed(tokens: list[int]) -> list[Json]:
    ids = np.array([tokens], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = _session().run(None, inputs)[0][0].mean(axis=0)
    unit = (vector / np.linalg.norm(vector)).astype("<f4")
    return [{"vector": base64.b64encode(unit.tobytes()).decode()}]
