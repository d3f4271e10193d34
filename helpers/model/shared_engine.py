"""The engine that `llm-course serve` runs for a whole class, as a learner's kernel finds it."""

from functools import cache

import httpx2

from helpers import settings
from helpers.errors import CourseError
from helpers.model import engine_process
from helpers.model.catalog import ChatModel, Model

ADDRESS, KEY = "COURSE_ENGINE_URL", "COURSE_ENGINE_KEY"
_OR_GO_ALONE = f"Ask whoever runs it, or remove {ADDRESS} to run the model on this computer."


def address() -> str:
    return settings.get(ADDRESS).rstrip("/")


def serves(model: Model) -> bool:
    return bool(address()) and isinstance(model, ChatModel)


def headers() -> dict[str, str]:
    key = settings.get(KEY)
    if not (key and key.isascii() and key.isprintable()):
        raise CourseError(f"{ADDRESS} is set, so set {KEY} too, exactly as `llm-course serve` printed it.")
    return {"Authorization": f"Bearer {key}"}


def unreachable() -> CourseError:
    return CourseError(f"The class's model server at {address()} did not answer. {_OR_GO_ALONE}")


def verify(model: ChatModel) -> None:
    """Raise unless the server answers, takes the key and holds `model`."""
    held = _model_at(address(), *headers().items())
    if held != model.name:
        raise CourseError(f"The class's model server runs {held}, not {model.name}. Set COURSE_MODEL={held}.")


@cache
def _model_at(url: str, authorization: tuple[str, str]) -> str:
    try:
        response = engine_process.http().get(
            f"{url}/props", headers=[authorization], timeout=engine_process.HEALTH_SECONDS
        )
        if response.status_code == 401:
            raise CourseError(f"The class's model server refused your key. Correct {KEY}, then restart the kernel.")
        return str(response.json()["model_alias"])
    except (httpx2.UnsupportedProtocol, httpx2.InvalidURL, ValueError, LookupError, TypeError):
        raise CourseError(f"{ADDRESS} must be the address that `llm-course serve` printed, not {url}.") from None
    except httpx2.TransportError:
        raise unreachable() from None
