"""Stream the model's answer, running its tool calls on the way."""

from collections.abc import Iterator
from typing import Any

from helpers import tools
from helpers.pipeline.turn import Turn

ASKED = "asked the model"


def answer(turn: Turn) -> Iterator[str]:
    config = turn.config
    definitions, functions = config.definitions(), {function.__name__: function for function in config.tools}
    settings = {"max_completion_tokens": config.reply_cap, **config.sampling}
    given = ", ".join(f"{name}={value}" for name, value in settings.items())
    given = f"{len(turn.messages)} messages to {config.model}\n{given}\ntools: {', '.join(functions) or 'none'}"
    done: list[str] = []

    def explain(summary: str) -> None:
        used = sum(last.usage.total_tokens for purpose, last in turn.responses if purpose == "chat" and last.usage)
        turn.explain(summary, given, "\n".join(done), used, billed=True)

    for rounds_left in reversed(range(config.max_rounds)):
        explain(ASKED)
        chunks: list[Any] = []
        yield from _request(turn, settings | ({"tools": definitions} if definitions else {}), chunks)
        if not (calls := tools.collect_calls(chunks)):
            break
        if not rounds_left:
            raise tools.TooManyRounds(f"The model was still calling tools after {config.max_rounds} requests.")
        results = [tools.run_call(call, functions, definitions, config.confirm) for call in calls]
        turn.tool_messages += [{"role": "assistant", "content": None, "tool_calls": calls}]
        turn.tool_messages += [result.message for result in results]
        done += [f"{result.name}({result.arguments}) → {result.content}" for result in results]

    called = [call["function"]["name"] for message in turn.tool_messages for call in message.get("tool_calls", [])]
    turn.cut_off = any(choice.finish_reason == "length" for chunk in chunks for choice in chunk.choices)
    done.append("The reply's text went to the next stage as it was written.")
    explain(
        (f"called {', '.join(called)}, then " if called else "") + ("reached the cap" if turn.cut_off else "answered")
    )


def _request(turn: Turn, settings: dict[str, Any], chunks: list[Any]) -> Iterator[str]:
    """The text of one streamed request. Its chunks are kept in `chunks`."""
    messages: list[Any] = [*turn.messages, *turn.tool_messages]
    with turn.config.client.chat.completions.create(
        model=turn.config.model,
        messages=messages,
        stream=True,
        stream_options={"include_usage": True},
        **settings,
    ) as stream:
        try:
            for chunk in stream:
                chunks.append(chunk)
                # Even an empty piece is passed on, since each is a chance to stop.
                yield "".join(choice.delta.content or choice.delta.refusal or "" for choice in chunk.choices[:1])
        finally:
            turn.responses += [("chat", last) for last in chunks[-1:]]
