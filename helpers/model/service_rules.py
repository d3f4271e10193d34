"""Parameters that steer OpenAI's service, of which the built-in model takes only values that it meets anyway."""

from helpers.model import rules

_text = rules.of_type(str)
_STORES_NOTHING = "It stores nothing, so keep the conversation in a list of your own."
_NO_REASONING = "It does no hidden reasoning."
_NO_CACHE_OPTIONS = rules.refused("Its prompt cache works by itself. Leave it out.")

verbosity = rules.only("medium", reason="Ask for a short or a long reply in the prompt.")
_STREAM_OPTIONS = {"include_obfuscation": rules.only(False, reason="Its stream crosses no network, so is not padded.")}
chat_stream_options = rules.fields(_STREAM_OPTIONS | {"include_usage": rules.of_type(bool)})

_BOTH = {
    "user": _text,
    "safety_identifier": _text,
    "prompt_cache_key": _text,
    "prompt_cache_options": _NO_CACHE_OPTIONS,
    "prompt_cache_retention": _NO_CACHE_OPTIONS,
    "store": rules.only(False, reason=_STORES_NOTHING),
    "metadata": rules.refused(_STORES_NOTHING),
    "moderation": rules.refused("Call `client.moderations.create` yourself, as lesson 06 does."),
    "service_tier": rules.only("auto", "default", reason="It has one speed."),
}
CHAT = _BOTH | {
    "reasoning_effort": rules.only("none", reason=_NO_REASONING),
    "verbosity": verbosity,
    "modalities": rules.only(["text"], reason="It writes text only."),
}
RESPONSES = _BOTH | {
    "reasoning": rules.only({"effort": "none"}, reason=_NO_REASONING),
    "background": rules.only(False, reason=_STORES_NOTHING),
    "previous_response_id": rules.refused(_STORES_NOTHING),
    "conversation": rules.refused(_STORES_NOTHING),
    "truncation": rules.only("disabled", reason="Trim the input yourself, as lesson 02 does."),
    "include": rules.only([], reason="For logprobs, use Chat Completions."),
    "top_logprobs": rules.only(0, reason="For logprobs, use Chat Completions."),
    "stream_options": rules.fields(_STREAM_OPTIONS),
}
