import json

import pytest

import helpers
from helpers import settings
from helpers.model import catalog, recordings
from helpers.model.recordings import NotRecorded

SKY = [{"role": "user", "content": "Why is the sky blue? Answer in one sentence."}]


def ask(client, **options):
    return client.chat.completions.create(**{"model": helpers.MODEL, "messages": SKY, "temperature": 0} | options)


def test_a_recording_says_what_it_is_and_its_usage_can_be_counted_offline(client):
    response = ask(client)
    assert (helpers.origin(response), response.model) == ("recorded", "smollm2-1.7b")
    assert response.usage.prompt_tokens == helpers.tokens.count_messages(SKY, helpers.MODEL)


@pytest.mark.parametrize("options", [{"temperature": 0.0}, {"top_p": 1, "n": 1}, {"stop": None}, {"user": "me"}])
def test_the_same_request_in_other_words_finds_the_recording(client, options):
    assert ask(client, **options) == ask(client)


def test_a_stream_replays_the_same_text_and_reports_usage_only_on_request(client):
    *chunks, last = ask(client, stream=True, stream_options={"include_usage": True})
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == ask(client).choices[0].message.content
    assert (chunks[0].choices[0].delta.role, chunks[-1].choices[0].finish_reason) == ("assistant", "stop")
    assert (last.choices, last.usage) == ([], ask(client).usage)
    assert all(chunk.choices for chunk in ask(client, stream=True))


def test_a_miss_points_at_the_download_and_downloads_nothing(client, monkeypatch):
    monkeypatch.setenv("COURSE_ANSWERS", "auto")
    with pytest.raises(NotRecorded, match=r"download button in lesson 00, or run `.* prepare`"):
        ask(client, max_completion_tokens=3)
    with pytest.raises(NotRecorded, match="no seed"):
        ask(client, temperature=1)
    assert not settings.home().exists()


def test_another_model_never_gets_this_models_recording(client):
    with pytest.raises(NotRecorded, match="COURSE_ANSWERS=recorded"):
        ask(client, model="smollm2-135m")


def test_every_recording_is_from_a_pinned_model_and_is_filed_under_its_own_request():
    revisions = {model.name: model.revision for model in (catalog.DEFAULT, catalog.EMBEDDING)}
    files = list(recordings.FOLDER.glob("*.json"))
    assert files
    for file in files:
        recording = json.loads(file.read_bytes())
        assert revisions[recording["model"]] == recording["revision"]
        assert file.stem.endswith(recordings._fingerprint([recording["model"], recording["request"]]))


def test_building_records_the_live_answer_once_and_again_only_on_request(live, monkeypatch, tmp_path):
    monkeypatch.setattr(recordings, "FOLDER", tmp_path / "recordings")
    recordings.FOLDER.mkdir()
    spoken = ask(live, seed=0, max_completion_tokens=8)
    used = tmp_path / "used"
    used.touch()
    monkeypatch.setenv("COURSE_ANSWERS", "auto")
    monkeypatch.setenv(settings.BUILD_USED, str(used))

    def build():
        used.write_text("")
        assert ask(live, seed=0, max_completion_tokens=8).choices == spoken.choices
        [file] = recordings.FOLDER.iterdir()
        assert used.read_text().split() == [file.name]
        return file.stat().st_mtime_ns

    first = build()
    assert build() == first
    monkeypatch.setenv(settings.BUILD_AFRESH, "1")
    assert build() != first
    with pytest.raises(helpers.errors.CourseError, match="must be repeatable"):
        ask(live, temperature=1)
