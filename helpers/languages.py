"""Which language a text is in, by py3langid. Short texts often give no sure answer, and then there is none."""

from functools import cache
from typing import Any

from helpers.markup import printable

# With fewer candidates, a few words are enough to tell them apart.
NAMES = {
    "en": "English",
    "zh": "Chinese",
    "es": "Spanish",
    "fr": "French",
    "de": "German",
    "pt": "Portuguese",
    "it": "Italian",
    "nl": "Dutch",
    "pl": "Polish",
    "tr": "Turkish",
    "id": "Indonesian",
    "vi": "Vietnamese",
    "ru": "Russian",
    "ar": "Arabic",
    "hi": "Hindi",
    "ja": "Japanese",
    "ko": "Korean",
}
SURE = 0.6
SURE_OF_ENGLISH = 0.25  # it shares its letters with many rivals, and is the safest wrong guess
_CHARACTERS_READ = 2000


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(NAMES))
    return identifier


def guess(text: str) -> tuple[str, float]:
    """The likeliest language's name, and its probability."""
    code, probability = _identifier().classify(printable(text[:_CHARACTERS_READ]))
    return NAMES[code], float(probability)


def detect(text: str) -> str | None:
    """The language's name, or None if the text does not show it, as with "ok" or "42"."""
    name, probability = guess(text)
    return name if probability >= (SURE_OF_ENGLISH if name == "English" else SURE) else None
