"""Live replies from the engine, as events.

A reply is any number of `{"content": text}` events, with `"logprobs"` if they were asked for,
and then `{"finish_reason": reason, "tokens": count}`.
"""

import codecs
import random
from collections.abc import Generator, Iterator
from contextlib import closing

from helpers.model import catalog, engine, origins, tokenizer
from helpers.model.catalog import ChatModel
from helpers.model.rules import Json

_SEEDS = 2**32 - 1  # the engine reads this value itself as "no seed"


def replies(model: ChatModel, prompt: list[int], room: int, request: Json) -> Iterator[Json]:
    for index in range(request.get("n", 1)):
        yield from reply(model, engine_job(prompt, room, request, index), request)


def reply(model: ChatModel, job: Json, request: Json) -> Iterator[Json]:
    if request.get("logprobs"):
        return _scored_reply(model, job, request.get("top_logprobs", 0))
    return _plain_reply(model, job)


def engine_job(prompt: list[int], room: int, request: Json, index: int = 0) -> Json:
    """OpenAI's parameters in the engine's terms, with the engine's own extra samplers left out."""
    job = {
        "prompt": prompt,
        "n_predict": room,
        "samplers": ["penalties", "temperature", "top_p"],
        "temperature": request.get("temperature", 1),
        "top_p": request.get("top_p", 1),
        "frequency_penalty": request.get("frequency_penalty", 0),
        "presence_penalty": request.get("presence_penalty", 0),
        "repeat_last_n": catalog.CONTEXT_WINDOW,
        "stop": request.get("stop", []),
        "logit_bias": [[int(token), bias] for token, bias in request.get("logit_bias", {}).items()],
        # A warm cache changes the last digits of the logits, and with them a seeded draw.
        "cache_prompt": "seed" not in request,
    }
    if "seed" in request:
        job["seed"] = random.Random(f"{request['seed']}/{index}").randrange(_SEEDS)
    return job


def finish(result: Json) -> Json:
    reason = "length" if result["stop_type"] == "limit" else "stop"
    return {"finish_reason": reason, "tokens": result["tokens_predicted"]}


def stream(model: ChatModel, job: Json) -> Generator[Json, None, None]:
    """The engine's results as they are written, with its progress shown to the learner."""
    for result in engine.complete(model, job | {"stream": True, "return_progress": True}):
        if progress := result.get("prompt_progress"):
            origins.working(f"reading the prompt, {progress['processed']} of {progress['total']} tokens")
            continue
        origins.working(f"writing, {result['tokens_predicted']} tokens so far")
        yield result


def _plain_reply(model: ChatModel, job: Json) -> Iterator[Json]:
    """Stop sequences are found here: at the cap, the engine's stream drops text that might have begun one."""
    stops, held = job["stop"], ""
    with closing(stream(model, job | {"stop": []})) as results:
        for result in results:
            held += result["content"]
            if starts := [held.index(stop) for stop in stops if stop in held]:
                held, result = held[: min(starts)], result | {"stop": True, "stop_type": "word"}
            may_go_on = any(stop.startswith(held[start:]) for stop in stops for start in range(len(held)))
            if held and (result["stop"] or not may_go_on):
                yield {"content": held}
                held = ""
            if result["stop"]:
                break
    yield finish(result)


def _scored_reply(model: ChatModel, job: Json, top: int) -> Iterator[Json]:
    """A reply with one logprobs entry for each token.

    The engine skips a token that ends inside a character, and only its unstreamed result lists
    every id. So the reply is made whole first, and skipped tokens are scored afterwards.
    """
    origins.working("writing")
    [result] = engine.complete(model, job | {"n_probs": max(top, 1), "return_tokens": True})
    scored = iter(result.get("completion_probabilities", []))
    waiting = next(scored, None)
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    unsent = result["content"]
    for position, token in enumerate(result["tokens"]):
        if not unsent:
            break  # what remains is the end marker or a stop sequence
        text = unsent[: len(decoder.decode(tokenizer.token_bytes(token)))]
        if waiting and waiting["id"] == token and not decoder.getstate()[0]:
            logprob, others = waiting["logprob"], logprobs_by_id(waiting)
            waiting = next(scored, None)
        else:
            logprob, others = _score(model, job["prompt"] + result["tokens"][:position], token)
        if token >= tokenizer.CONTROL_TOKENS:  # the engine leaves control tokens out of the text
            entry = _entry(token, logprob) | {"top_logprobs": [_entry(*o) for o in list(others.items())[:top]]}
            yield {"content": text, "logprobs": [entry]}
            unsent = unsent[len(text) :]
    yield {"content": unsent, "logprobs": []}
    yield finish(result)


def logprobs_by_id(scored: Json) -> dict[int, float]:
    return {other["id"]: other["logprob"] for other in scored["top_logprobs"]}


def _entry(token: int, logprob: float) -> Json:
    spelling = tokenizer.token_bytes(token)
    return {"token": spelling.decode(errors="backslashreplace"), "logprob": logprob, "bytes": list(spelling)}


def _score(model: ChatModel, prompt: list[int], token: int) -> tuple[float, dict[int, float]]:
    likeliest = next_token_logprobs(model, prompt, 200)
    if token not in likeliest:
        likeliest = next_token_logprobs(model, prompt, tokenizer.VOCABULARY_SIZE)
    return likeliest[token], likeliest


def next_token_logprobs(model: ChatModel, prompt: list[int], top: int, cache: bool = True) -> dict[int, float]:
    """The `top` likeliest next tokens, best first, before any sampling parameter is applied."""
    # The draw is steered to a whole character, or the engine would report nothing.
    steer = [[tokenizer.encode("a")[0], 1000]]
    job = {"prompt": prompt, "n_predict": 1, "n_probs": top, "logit_bias": steer, "cache_prompt": cache}
    [result] = engine.complete(model, job)
    return logprobs_by_id(result["completion_probabilities"][0])
