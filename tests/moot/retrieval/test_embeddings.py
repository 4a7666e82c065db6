import os
from pathlib import Path

import pytest
from huggingface_hub import constants

from moot.providers import hub
from moot.retrieval import embeddings
from moot.retrieval.embeddings import Unavailable, embed, nearest


@pytest.fixture
def downloads(monkeypatch):
    """Each try at the hub, which in tests is a closed port."""
    tries, download = [], hub.download_files
    monkeypatch.setattr(hub, "download_files", lambda *what: tries.append(what) or download(*what))
    monkeypatch.setattr(embeddings, "_download", embeddings._Download())
    return tries


def test_the_real_model_finds_what_shares_no_word(monkeypatch, downloads):
    real = os.environ["REAL_HF_HUB_CACHE"] or Path(constants.HF_HOME, "hub")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(real))
    if not hub.locate_files(embeddings.MODEL, embeddings.FILES):
        pytest.skip("the embedding model is not downloaded: run `make model`")
    texts = ["Tickets cost three euros.", "The bridge may collapse.", "ᚠᚢᚦ ᚨᚱ", "", "Rain. " * 2000]
    vectors = embed(texts[:1]) + embed(texts[1:])

    assert vectors == embed(texts)
    assert nearest("How expensive is a ride?", vectors, 2)[0][0] == 0
    assert nearest("structural danger", vectors, 1)[0][0] == 1
    assert nearest(texts[0], vectors, 1) == [(0, pytest.approx(1, abs=0.01))]
    assert nearest("ᚲᚷ", vectors, 5) == []
    assert not downloads


def test_offline_it_tries_once_and_a_search_never_does(downloads):
    with pytest.raises(Unavailable, match="has not been downloaded"):
        nearest("tram", b"", 1)
    assert not downloads
    for _ in range(2):
        with pytest.raises(Unavailable, match="could not be downloaded"):
            embed(["tram"])
    assert len(downloads) == 1


def test_without_a_runtime_nothing_is_downloaded(monkeypatch, downloads):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: None)
    with pytest.raises(Unavailable, match="no build for this platform"):
        embed(["tram"])
    assert not downloads


def test_a_damaged_model_is_unavailable(monkeypatch, tmp_path):
    (damaged := tmp_path / "model").write_text("half")
    monkeypatch.setattr(hub, "locate_files", lambda *what: (damaged, damaged))
    with pytest.raises(Unavailable, match="could not be loaded"):
        embed(["tram"])
