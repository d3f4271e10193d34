import pytest

from helpers import settings
from helpers.errors import CourseError


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.delenv("COURSE_MODEL")
    settings._from_file.cache_clear()
    yield (tmp_path / ".env").write_bytes
    settings._from_file.cache_clear()


@pytest.mark.parametrize(
    "saved", ["COURSE_MODEL=mine", '\ufeffCOURSE_MODEL = "mine" \r\n', "# a\nexport COURSE_MODEL=mine # b"]
)
def test_a_dotenv_above_the_notebook_is_read_and_the_environment_wins(dotenv, monkeypatch, saved):
    dotenv(saved.encode())
    assert settings.get("COURSE_MODEL") == "mine"
    monkeypatch.setenv("COURSE_MODEL", "theirs")
    assert settings.get("COURSE_MODEL") == "theirs"


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"A=1\n\nOPENAI_API_KEY: sk-secret", "Line 3"),
        (b"sk-secret", "Line 1"),
        (b'$env:OPENAI_API_KEY="sk-secret"', "NAME=value"),
        ("OPENAI_API_KEY=“sk-secret”".encode(), "curly quotes"),
        (rb'COURSE_HOME="D:\new\secret"', "backslash"),
        ("A=sk-secret".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_dotenv_is_named_without_quoting_it(dotenv, saved, words):
    dotenv(saved)
    with pytest.raises(CourseError, match=words) as broken:
        settings.get("COURSE_MODEL")
    assert "secret" not in str(broken.value)


@pytest.mark.parametrize("saved", ["my models", "./my models", '"$PLACE/my models"', "${PLACE}/my models"])
def test_a_path_starts_at_the_dotenv_and_may_name_a_variable(dotenv, monkeypatch, tmp_path, saved):
    monkeypatch.delenv("COURSE_HOME")
    monkeypatch.setenv("PLACE", str(tmp_path))
    dotenv(f"COURSE_HOME={saved}".encode())
    assert settings.home() == tmp_path / "my models"


def test_a_misspelt_mode_is_refused(monkeypatch):
    monkeypatch.setenv("COURSE_ANSWERS", "record")
    with pytest.raises(CourseError, match="Did you mean 'recorded'"):
        settings.answers()
