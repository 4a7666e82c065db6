import pytest

from moot.core.documents import digest_of
from moot.core.errors import Invalid
from moot.readers.documents import child, read_document


@pytest.fixture
def read(monkeypatch):
    """`read_document` without the child process, which takes longer to start than to read."""

    def in_this_process(kind, data):
        document, images = child.parse(kind, data)
        return document, {digest_of(image): image for image in images}

    def read(data, name="file", media_type=None):
        data = data.encode() if isinstance(data, str) else data
        document, read.images = read_document(data, name, media_type)
        return document

    monkeypatch.setattr(child, "read", in_this_process)
    return read


@pytest.fixture
def refusal(read):
    def refusal(*file):
        with pytest.raises(Invalid) as caught:
            read(*file)
        return str(caught.value)

    return refusal
