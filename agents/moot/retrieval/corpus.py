"""A session's sources together: their passages, and searching them."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from moot.core.documents import Document
from moot.core.values import Frozen
from moot.features.evidence.excerpts import Excerpt
from moot.retrieval import embeddings
from moot.retrieval.keywords import KeywordIndex

_FUSION = 20  # Reciprocal rank fusion's constant: the lower, the more a first place counts.
_CANDIDATES = 50
_PASSAGES_A_PAGE = 20  # at most
_UNRELATED = 0.2  # a cosine below which a passage is not about the query


class Text(Frozen):
    """As it is stored. A citation names a passage by number, so their bounds are kept."""

    document: Document
    passages: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Volume:
    source: str
    name: str
    text: Text

    def excerpt(self, number: int) -> Excerpt | None:
        if not 1 <= number <= len(self.text.passages):
            return None
        (start, end), document = self.text.passages[number - 1], self.text.document
        page, text = document.page_at(start), document.text[start:end].strip()
        return Excerpt(source=self.source, number=number, name=self.name, page=page, text=text)

    def excerpts(self, start: int = 0, stop: int | None = None) -> Iterator[Excerpt]:
        numbers = range(1, len(self.text.passages) + 1)[start:stop]
        return filter(None, map(self.excerpt, numbers))

    def around(self, number: int, reach: int) -> list[int]:
        """The passages of its page, or else its neighbours."""
        spans, page_at = self.text.passages, self.text.document.page_at
        page = page_at(spans[number - 1][0])
        reach = _PASSAGES_A_PAGE if page else reach
        near = range(max(number - reach, 1), min(number + reach, len(spans)) + 1)
        return [other for other in near if page_at(spans[other - 1][0]) == page]

    def excerpt_at(self, offset: int) -> Excerpt | None:
        return self.excerpt(bisect(self.text.passages, offset, key=lambda span: span[0]) or 1)


class Corpus:
    def __init__(self, volumes: Sequence[Volume]) -> None:
        self.volumes = {volume.source: volume for volume in volumes}

    @cached_property
    def _places(self) -> list[tuple[str, int]]:
        sizes = ((v.source, len(v.text.passages)) for v in self.volumes.values())
        return [(source, number) for source, size in sizes for number in range(1, size + 1)]

    @cached_property
    def _keywords(self) -> KeywordIndex:
        texts = (volume.text for volume in self.volumes.values())
        return KeywordIndex(
            [t.document.text[start:end] for t in texts for start, end in t.passages]
        )

    def search(self, query: str, limit: int, vectors: dict[str, bytes]) -> list[Excerpt]:
        """By keyword, and by meaning in the sources whose `vectors` are given."""
        depth = max(limit, _CANDIDATES)
        by_keyword = [self._places[index] for index, _ in self._keywords.rank(query, depth)]
        scores: Counter[tuple[str, int]] = Counter()
        for ranking in (by_keyword, self._by_meaning(query, depth, vectors)):
            scores.update({place: 10**6 // (_FUSION + n) for n, place in enumerate(ranking)})
        best = (self.volumes[source].excerpt(n) for (source, n), _ in scores.most_common(limit))
        return list(filter(None, best))

    def _by_meaning(
        self, query: str, depth: int, vectors: dict[str, bytes]
    ) -> list[tuple[str, int]]:
        if not (places := [place for place in self._places if place[0] in vectors]):
            return []
        try:
            near = embeddings.nearest(query, b"".join(vectors.values()), depth)
        except embeddings.Unavailable:
            return []
        return [
            places[index] for index, cosine in near if cosine >= _UNRELATED and index < len(places)
        ]
