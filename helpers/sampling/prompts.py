"""A question with the first words of its reply, and the ones that ship with recordings."""

from dataclasses import dataclass

from helpers.model import template, tokenizer

SYSTEM = "Be brief."


@dataclass(frozen=True)
class Prompt:
    question: str
    opening: str = ""  # the model goes on from here, as if it had written this itself

    def tokens(self) -> list[int]:
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": self.question}]
        return template.prompt_tokens(messages) + tokenizer.encode(self.opening)


PRESETS = {
    "Story": Prompt("Write a ten-word story.", "At midnight, the old"),
    "Fact": Prompt("What is the capital of Australia?", "The capital of Australia is"),
    "Code": Prompt("Python one-liner: is n even?", "is_even = lambda n:"),
    "List": Prompt("Count sheep.", "1 sheep, 2 sheep, 3 sheep, 4"),
    "Name": Prompt("Suggest a name for my cat.", "How about"),
    "Chinese": Prompt("用一句话介绍北京。", "北京是"),
}
