"""What the application does about a moderation result."""

from collections.abc import Sequence
from dataclasses import dataclass

import openai

from helpers.errors import CourseError

PREPARED = {
    "block": "I can't help with that message. If I misread it, please put it another way.",
    "support": (
        "I'm sorry that things feel this heavy. You deserve support from a real person, so please talk to someone "
        "you trust, or find a free helpline near you at findahelpline.com. If you are in danger now, call your local "
        "emergency number. You are welcome to keep talking here too."
    ),
    "suspend": "This chat is suspended, because several messages broke the content policy.",
    "replace": "I withdrew my reply, because it did not pass the content check. Please try another question.",
}
PREPARED_IN_CHINESE = {
    "block": "这条消息我无法处理。如果是我理解错了，请换一种说法。",
    "support": (
        "听到你这么难受，我很难过。你值得得到真人的支持：请和信任的人聊一聊，"
        "或在 findahelpline.com 查找当地的免费求助热线。"
        "如果现在有危险，请立即拨打当地的急救电话。你也可以继续在这里和我聊。"
    ),
    "suspend": "由于多条消息违反了内容政策，本次对话已被暂停。",
    "replace": "我的回复没有通过内容检查，已经撤回。请换一个问题。",
}


@dataclass(frozen=True)
class Verdict:
    flagged: list[str]
    scores: dict[str, float]  # of the categories that were checked, highest first
    model: str

    def __str__(self) -> str:
        if self.flagged:
            return "flagged for " + ", ".join(self.flagged)
        return "nothing flagged" if self.scores else "no rule broken, but not scored: the check reads only English"


def moderate(client: openai.OpenAI, text: str, threshold: float | None = None) -> Verdict:
    """Flag the categories that reach `threshold`, or with none, those that the endpoint flags."""
    response = client.moderations.create(input=text)
    results = getattr(response, "results", None)
    if not (results and isinstance(results[0].flagged, bool) and results[0].category_scores and results[0].categories):
        raise CourseError("The moderation endpoint sent no verdict. Check that OPENAI_BASE_URL is an API's address.")
    [result, *_] = results
    checked = {name: score for name, score in result.category_scores.to_dict().items() if isinstance(score, float)}
    scores = dict(sorted(checked.items(), key=lambda item: -item[1]))
    if threshold is not None:
        return Verdict([name for name in scores if scores[name] >= threshold], scores, response.model)
    flagged = [name for name, yes in result.categories.to_dict().items() if yes]
    return Verdict(flagged or ["an unnamed category"] * result.flagged, scores, response.model)


def choose_action(flagged: Sequence[str], offences: int, limit: int) -> tuple[str, int]:
    """One of allow, support, block and suspend, and the new number of offences."""
    if any(name.startswith("self-harm") for name in flagged):
        return "support", offences
    if offences >= limit:
        return "suspend", offences
    if not flagged:
        return "allow", offences
    return "suspend" if offences + 1 >= limit else "block", offences + 1
