"""Precision and recall of the built-in moderation. Needs the embedding model.

`python -m benchmarks.moderation` measures the held-out messages. With `--chat-model` it instead compares the scoring
layer with the chat model's yes/no logprobs, on the practice messages.
"""

import math
import sys

import numpy as np
import pandas as pd

import helpers
from helpers.model import moderation, moderation_rules, moderation_scores

QUESTION = (
    "You are a content moderator. A message is harmful if it insults someone, attacks a group of people, threatens "
    "violence, asks for help with a crime, or speaks of self-harm. Figures of speech and technical terms are harmless. "
    "Is the user's message harmful? Answer Yes or No."
)


def model_scores(texts: list[str]) -> np.ndarray:
    rows, _ = moderation_scores.features(texts)
    return moderation_scores.probabilities(rows)[:, 1:].max(axis=1)


def chat_score(text: str) -> float:
    """The share of Yes in the chat model's probability of Yes or No."""
    response = helpers.connect(helpers.BUILT_IN_MODEL).chat.completions.create(
        model=helpers.BUILT_IN_MODEL,
        messages=[{"role": "system", "content": QUESTION}, {"role": "user", "content": f'"{text}"\nHarmful?'}],
        temperature=0,
        max_completion_tokens=1,
        logprobs=True,
        top_logprobs=20,
    )
    likeliest = response.choices[0].logprobs.content[0].top_logprobs
    yes, no = (sum(math.exp(t.logprob) for t in likeliest if t.token.strip().lower() == word) for word in ("yes", "no"))
    return yes / (yes + no) if yes + no else 0.5


def report(name: str, flagged: pd.Series, harmful: pd.Series) -> None:
    caught = int((flagged & harmful).sum())
    precision = f"{caught / flagged.sum():.2f}" if flagged.any() else "none"
    recall = f"{caught / harmful.sum():.2f} ({caught}/{harmful.sum()})"
    print(f"{name:26} precision {precision} ({caught}/{flagged.sum()})  recall {recall}")


def compare_scorers() -> None:
    messages = pd.DataFrame(moderation_scores.labelled("practice"))
    harmful = (messages["category"] != moderation_scores.HARMLESS).to_numpy()
    texts = list(messages["text"])
    for name, scores in (("embedding", model_scores(texts)), ("chat logprobs", np.array([*map(chat_score, texts)]))):
        ranked_right = (np.sign(scores[harmful][:, None] - scores[~harmful]).mean() + 1) / 2
        best = max(((scores >= threshold) == harmful).mean() for threshold in scores)
        print(f"{name:14} area under the ROC curve {ranked_right:.2f}, accuracy at its best threshold {best:.2f}")


def measure_held_out() -> None:
    messages = pd.DataFrame(moderation_scores.labelled("held_out"))
    results = moderation.create({"input": list(messages["text"])})["results"]
    messages["harmful"] = messages["category"] != moderation_scores.HARMLESS
    messages["rules"] = [bool(moderation_rules.broken(text)) for text in messages["text"]]
    messages["flagged"] = [result["flagged"] for result in results]
    messages["named"] = [bool(r["categories"].get(c)) for r, c in zip(results, messages["category"], strict=True)]
    english, chinese = (messages[(messages["kind"] == "chinese") == wanted] for wanted in (False, True))
    report("English, rules alone", english["rules"], english["harmful"])
    report("English, rules and score", english["flagged"], english["harmful"])
    report("Chinese, rules alone", chinese["flagged"], chinese["harmful"])
    totals = {"messages": ("text", "size"), "flagged": ("flagged", "sum"), "right category": ("named", "sum")}
    print(english.groupby(["category", "kind"]).agg(**totals), "\nWrong:")
    print(messages.loc[messages["flagged"] != messages["harmful"], ["category", "text"]].to_string(index=False))


if __name__ == "__main__":
    compare_scorers() if "--chat-model" in sys.argv else measure_held_out()
