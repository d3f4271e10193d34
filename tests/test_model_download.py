from helpers.model import catalog
from helpers.widgets.model_download import ModelDownload


def test_with_a_class_server_only_the_embedding_model_is_offered(monkeypatch):
    assert ModelDownload().models == [catalog.EMBEDDING, catalog.DEFAULT]
    monkeypatch.setenv("COURSE_ENGINE_URL", "http://127.0.0.1:1")
    widget = ModelDownload()
    assert widget.models == [catalog.EMBEDDING]
    assert "class's server" in widget.picture()
    assert "GB" not in widget.start.description
