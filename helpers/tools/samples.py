"""The tools of lesson 03. The weather and the company's documents are made up."""

import json
import re
from collections import Counter
from typing import Any, Literal

from helpers.content import DATA
from helpers.context import Embedder
from helpers.errors import InputError
from helpers.model.rules import Json

_FOLDER = DATA / "tools"
WEATHER: list[Json] = json.loads((_FOLDER / "weather.json").read_bytes())
DOCUMENTS: list[Json] = json.loads((_FOLDER / "handbook.json").read_bytes())


def word_count(text: str) -> dict[str, int]:
    """Count how often each word occurs in a text."""
    return dict(Counter(re.findall(r"\w+(?:['’]\w+)*", text.lower())).most_common())


def get_current_weather(location: str, unit: Literal["celsius", "fahrenheit"] = "celsius") -> Json:
    """Get the current weather in a city.

    Args:
        location: The city, such as Paris.
    """
    wanted = re.split("[,，]", location)[0].strip().removesuffix("市").casefold()
    for row in WEATHER:
        if wanted in (row["city"].casefold(), row["chinese"]):
            degrees = row["celsius"] if unit == "celsius" else round(row["celsius"] * 9 / 5 + 32)
            return {"city": row["city"], "temperature": degrees, "unit": unit, "sky": row["sky"]}
    raise InputError(f"No weather is known for {location:.60}.")


class KnowledgeBase:
    """A staff handbook that is searched by meaning. Its two methods are tools."""

    def __init__(self, client: Any, documents: list[Json] = DOCUMENTS) -> None:
        self.documents = {document["doc_id"]: document for document in documents}
        self._embed = Embedder(client)

    def search_knowledge_base(self, query: str, top_k: int = 2) -> list[Json]:
        """Search the company's handbook for how to do something at work. Returns ids and titles.

        Args:
            query: What to look for.
            top_k: How many matches to return.
        """
        if top_k < 1 or not query.strip():
            raise InputError("Give a query, and a top_k of 1 or more.")
        documents = list(self.documents.values())
        vectors = self._embed([query, *(f"{document['title']}. {document['text']}" for document in documents)])
        nearest = (-(vectors[1:] @ vectors[0])).argsort(kind="stable")[:top_k]
        return [{"doc_id": documents[place]["doc_id"], "title": documents[place]["title"]} for place in nearest]

    def get_document_content(self, doc_id: str) -> str:
        """Read the full text of a document.

        Args:
            doc_id: An id that a search returned.
        """
        if doc_id not in self.documents:
            raise InputError(f"There is no document {doc_id!r:.60}. Search first, and use an id from the results.")
        return self.documents[doc_id]["text"]
