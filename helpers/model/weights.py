"""Download, verify and install the built-in models under COURSE_HOME."""

import errno
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout

from helpers import content, settings
from helpers.errors import CourseError
from helpers.files import write_whole
from helpers.model import catalog
from helpers.model.catalog import ChatModel, Model

Report = Callable[[str, float], None]  # takes the step's name and the fraction of it that is done


def path(model: Model) -> Path:
    return settings.home() / "models" / (model.name + (".gguf" if isinstance(model, ChatModel) else ".onnx"))


def _beside(model: Model, suffix: str) -> Path:
    return path(model).with_suffix(suffix)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def size_text(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def prepare_command(model: Model) -> str:
    return f"{content.command()} prepare" + ("" if model == catalog.DEFAULT else f" {model.name}")


def is_installed(model: Model) -> bool:
    return path(model).exists() and _beside(model, ".sha256").exists()


def _is_intact(model: Model) -> bool:
    return is_installed(model) and _sha256(path(model)) == _beside(model, ".sha256").read_text().strip()


def verified_path(model: Model) -> Path:
    """The installed file. A damaged one would load and then talk nonsense, so it is checked first."""
    if not _is_intact(model):
        raise CourseError(
            f"The file of {model.name} is damaged or missing. Run `{prepare_command(model)}` to fetch it again."
        )
    return path(model)


def install(model: Model, report: Report) -> None:
    """Make `model` ready to run. An interrupted download goes on from where it stopped."""
    if _is_intact(model):
        return
    try:
        path(model).parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(_beside(model, ".lock"))
        while not _acquired(lock):
            report("Waiting for another download of this model", 0)
        try:
            if not _is_intact(model):
                _fetch_and_convert(model, report)
        finally:
            lock.release()
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise _no_room(model) from None
        raise CourseError(
            f"Cannot write to {settings.home()}: {error.strerror or error}. Set COURSE_HOME to a folder that you own."
        ) from None


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=1)
    except Timeout:
        return False
    return True


def _room_needed(model: Model) -> int:
    download = _beside(model, ".download")
    return model.download_bytes + model.installed_bytes - (download.stat().st_size if download.exists() else 0)


def _no_room(model: Model) -> CourseError:
    return CourseError(
        f"The disk that holds {settings.home()} is too full: installing {model.name} needs "
        f"{size_text(_room_needed(model))} free. Make room, or set COURSE_HOME to another disk, and try again."
    )


def _fetch_and_convert(model: Model, report: Report) -> None:
    download, draft = _beside(model, ".download"), _beside(model, ".draft")
    draft.unlink(missing_ok=True)
    if shutil.disk_usage(download.parent).free < _room_needed(model):
        raise _no_room(model)
    _download(model, download, report)
    report("Checking the download", 1)
    if _sha256(download) != model.sha256:
        download.unlink()
        raise CourseError(
            f"The download of {model.name} arrived damaged and was deleted. Try again. "
            "If it happens twice, a proxy or the mirror in HF_ENDPOINT is sending something else."
        )
    try:
        if isinstance(model, ChatModel):
            from helpers.model.convert import convert

            convert(model, download, draft, lambda done: report("Converting", done))
        else:
            shutil.copyfile(download, draft)
        write_whole(_beside(model, ".sha256"), _sha256(draft))
        draft.replace(path(model))
    except OSError as error:
        # numpy reports a full disk as a short write, with no error number.
        raise (_no_room(model) if error.errno is None else error) from None
    finally:
        draft.unlink(missing_ok=True)
    download.unlink()


def _download(model: Model, target: Path, report: Report) -> None:
    have = target.stat().st_size if target.exists() else 0
    if have >= model.download_bytes:
        return
    hub = settings.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    try:
        with httpx2.stream(
            "GET",
            f"{hub}/{model.repository}/resolve/{model.revision}/{model.file}",
            headers={"Range": f"bytes={have}-"} if have else {},
            follow_redirects=True,
            timeout=settings.number("HF_HUB_DOWNLOAD_TIMEOUT", 60),
        ) as response:
            response.raise_for_status()
            with target.open("ab" if response.status_code == 206 else "wb") as file:
                for chunk in response.iter_bytes(1 << 20):
                    file.write(chunk)
                    report("Downloading", file.tell() / model.download_bytes)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        refused = isinstance(error, httpx2.HTTPStatusError)
        cause = f"answered {response.status_code}" if refused else "could not be reached or broke off"
        raise CourseError(
            f"The download of {model.name} stopped: the model hub {cause}. Check the network and try again; "
            "it goes on from where it stopped. If huggingface.co is blocked, set HF_ENDPOINT to a mirror."
        ) from None
