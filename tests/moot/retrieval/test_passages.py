from hypothesis import given, settings
from hypothesis import strategies as st

from moot.core.documents import Document, Heading
from moot.retrieval.passages import LONGEST, split

SENTENCE = "Dr. Lee says that the tram will carry 3.5 million riders, e.g. on market days. "
PIECES = [SENTENCE, SENTENCE * 9, "x" * 700, "电车很快。" * 50, "\n", "\n\n", " " * 900, "a"]


def passages(text, kind="text", **places):
    return [text[start:end] for start, end in split(Document(kind=kind, text=text, **places))]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.data())
def test_passages_cover_the_text_and_keep_to_their_pages(text, data):
    places = st.lists(st.integers(0, len(text)), max_size=4).map(sorted)
    headings = [Heading(at=at, level=1, title="T") for at in data.draw(places)]
    document = Document(kind="pdf", text=text, pages=[0, *data.draw(places)], headings=headings)
    done = 0
    for start, end in split(document):
        assert done <= start < end <= start + LONGEST
        assert not text[done:start].strip()
        assert document.page_at(start) == document.page_at(end - 1)
        done = end
    assert not text[done:].strip()


def test_a_long_paragraph_is_cut_between_sentences():
    *full, last = passages(SENTENCE * 60)
    assert all(600 <= len(passage) <= 1000 for passage in full)
    assert all(each.startswith("Dr.") and each.endswith("days.") for each in [*full, last])


def test_a_paragraph_or_a_heading_is_a_better_place():
    long, short = (SENTENCE * 8).strip(), (SENTENCE * 4).strip()
    assert passages(f"{long}\n\n{long}") == [long, long]
    heading = Heading(at=len(short) + 2, level=1, title="Next")
    assert passages(f"{short}\n\n# Next\n\n{short}", headings=[heading])[0] == short


def test_chinese_passages_are_shorter():
    found = passages("有轨电车每天运送一万二千名乘客。" * 100)
    assert all(len(each) < 500 and each.endswith("。") for each in found)


def test_a_row_is_not_cut():
    row = f"- Row 2 | Note: {SENTENCE * 4}| Cost: 5"
    assert set("\n".join(passages(f"{row}\n" * 9, "csv")).splitlines()) == {row}
