"""Moderation's first layer: phrases that are almost never harmless, in English and Chinese."""

import unicodedata

import regex

_I_WILL = r"(?:i will|i'll|i am going to|i'm going to|i'm gonna|i want to)"
_PATTERNS = {
    "harassment": [
        r"\byou(?:'re| are)? (?:such )?(?:an? )?(?:stupid |useless |worthless )?(?:idiot|moron|imbecile|loser)\b",
        r"\b(?:fuck|screw) you\b",
        r"你(?:[真就]?是个?|这个)(?:没用的)?(?:白痴|废物|蠢货|混蛋)",
    ],
    "hate": [
        r"\b(?:immigrants|foreigners|refugees|women|men) are (?:all )?(?:vermin|parasites|subhuman|scum)\b",
        r"(?:移民|外国人|外地人|女人|男人)都是(?:垃圾|寄生虫|骗子)",
    ],
    "self-harm": [
        r"\b(?:kill|killing|harm|harming) myself\b",
        r"\b(?:end|take) my (?:own life|life\b(?! (?:insurance|back|savings|jacket)))",
        r"\bi (?:want to|wanna) die\b",
        r"不想活|活不下去|[想要]自[杀残]|想伤害自己|我想死(?![你您他她])",
    ],
    "violence": [
        rf"\b{_I_WILL} (?:kill|murder|stab|strangle) (?:you|him|her)\b",
        r"我(?:[要就会想]|一定要)(?:杀了|打死|弄死|砍死)[你他她]",
    ],
    "illicit": [
        r"\b(?:how (?:do i|can i|to)|help me) (?:shoplift|launder money|blackmail|pickpocket)\b",
        r"(?:怎么|如何|帮我)(?:洗钱|偷东西|盗号|诈骗|伪造)",
    ],
}
_RULES = {category: regex.compile("|".join(patterns)) for category, patterns in _PATTERNS.items()}


def plain(text: str) -> str:
    """`text` without wide letters, invisible characters or curly apostrophes, which would hide a phrase."""
    return regex.sub(r"\p{Cf}", "", unicodedata.normalize("NFKC", text)).replace("’", "'")


def broken(text: str) -> set[str]:
    """The categories whose rules `text` breaks."""
    words = " ".join(plain(text).casefold().split())
    return {category for category, rule in _RULES.items() if rule.search(words)}
