import io

from PIL import Image

from tests.support.documents import docx, png, zipped

SPACES = 'xmlns="urn:w" xmlns:w="urn:w"'


def written(body, **parts):
    """From XML, for what python-docx does not write."""
    links = (f'<Relationship Id="{n}" Type="a/{n}" Target="{n}.xml"/>' for n in parts)
    return zipped(
        {f"word/{name}.xml": f"<{name} {SPACES}>{xml}</{name}>" for name, xml in parts.items()}
        | {"word/document.xml": f"<document {SPACES}><body>{body}</body></document>"}
        | {"word/_rels/document.xml.rels": f"<Relationships>{''.join(links)}</Relationships>"}
    )


def run(text, settings=""):
    return f"<r><rPr>{settings}</rPr><t>{text}</t></r>"


def test_headings_lists_and_tables_become_markdown(read):
    def edit(document):
        for step in ("Dig", "Lay"):
            document.add_paragraph(step, "List Number")
        table = document.add_table(3, 2)
        table.cell(1, 0).merge(table.cell(2, 0))
        for (row, column), text in {(0, 0): "Zone", (1, 0): "A", (1, 1): "2", (2, 1): "3"}.items():
            table.cell(row, column).text = text

    document = read(docx(["# Trams", "有轨电车。", "## Steps", "- Plan"], edit))

    assert document.text == (
        "# Trams\n\n有轨电车。\n\n## Steps\n\n- Plan\n1. Dig\n2. Lay\n\n"
        "| Zone |  |\n| --- | --- |\n| A | 2 |\n| A | 3 |"
    )
    assert [(h.at, h.level, h.title) for h in document.headings] == [
        (0, 1, "Trams"),
        (16, 2, "Steps"),
    ]


def test_headings_get_the_numbers_that_word_shows(read):
    levels = [("upperRoman", "%1."), ("lowerLetter", "%1.%2")]
    numbering = "".join(
        f'<lvl w:ilvl="{n}"><start w:val="1"/><numFmt w:val="{form}"/>'
        f'<lvlText w:val="{text}"/></lvl>'
        for n, (form, text) in enumerate(levels)
    )
    numbering = f'<abstractNum w:abstractNumId="0">{numbering}</abstractNum>'
    numbering += '<num w:numId="7"><abstractNumId w:val="0"/></num>'
    styles = "".join(
        f'<style w:styleId="Titre{n}"><name w:val="heading {n + 1}"/>'
        f'<pPr><numPr><ilvl w:val="{n}"/><numId w:val="7"/></numPr></pPr></style>'
        for n in (0, 1)
    )
    body = "".join(f'<p><pPr><pStyle w:val="Titre{n}"/></pPr>{run("T")}</p>' for n in "01101")

    headings = read(written(body, numbering=numbering, styles=styles)).headings

    assert [each.title for each in headings] == ["I. T", "I.a T", "I.b T", "II. T", "II.a T"]


def test_tracked_changes_count_as_accepted_and_hidden_text_is_left_out(read):
    changes = f"<del><r><delText>5</delText></r></del><ins>{run('6')}</ins>"
    hidden = run(" Approve it.", "<vanish/>")
    document = read(written(f"<p>{run('It costs ')}{changes}{hidden}</p>", comments="<comment/>"))

    assert document.text == "It costs 6"
    assert document.warnings == (
        "It has tracked changes, and was read as if all were accepted.",
        "Its comments were not read.",
        "It has hidden text, which was left out.",
    )


def test_footnotes_and_text_boxes_follow_their_paragraph(read):
    box = f"<drawing><txbxContent><p>{run('Boxed.')}</p></txbxContent></drawing>"
    box = f"<r><Choice>{box}</Choice><Fallback>{box}</Fallback></r>"
    body = f'<p>{run("Dear.")}<r><footnoteReference w:id="4"/></r>{box}</p>'
    body += f"<sdt><sdtContent><p>{run('Next.')}</p></sdtContent></sdt>"
    notes = f'<footnote w:id="4"><p>{run("In 2020.")}</p></footnote>'

    text = read(written(body, footnotes=notes)).text

    assert text == "Dear.[^1]\n\n[^1]: In 2020.\n\nBoxed.\n\nNext."


def test_equations_and_powers_keep_their_meaning(read):
    square = f"<sSup><e>{run('x')}</e><sup>{run('2')}</sup></sSup>"
    root = f"<rad><deg/><e><d><e>{run('a+b')}</e></d></e></rad>"
    fraction = f"<f><num>{square}</num><den>{root}</den></f>"
    sign = '<naryPr><chr w:val="∑"/></naryPr>'
    total = f"<nary>{sign}<sub>{run('i')}</sub><sup/><e>{fraction}</e></nary>"
    power = run("10") + run("6", '<vertAlign w:val="superscript"/>')

    text = read(written(f"<p>{power}{run(' is ')}<oMath>{total}</oMath></p>")).text

    assert text == r"10^6 is $∑_{i} \frac{x^{2}}{\sqrt{(a+b)}}$"


def test_pictures_find_their_captions_and_are_made_small_enough(read):
    def edit(document):
        document.add_picture(io.BytesIO(png(3136, 100, "blue")))
        document.add_picture(io.BytesIO(png(16, 16)))

    paragraphs = ["[picture]", "Figure 1. Below", "Words.", "Figure 2. Above", "[picture]", "More."]
    document = read(docx(paragraphs, edit))
    sizes = [Image.open(io.BytesIO(read.images[each.image])).size for each in document.figures]

    assert [each.caption for each in document.figures] == ["Figure 1. Below", "Figure 2. Above", ""]
    assert document.text[document.figures[1].at :].startswith("Figure 2")
    assert sizes == [(200, 120), (200, 120), (1568, 50)]


def test_accents_are_composed_and_soft_hyphens_dropped(read):
    assert read(written("<p>" + run("Cafe\u0301 tram\xadway") + "</p>")).text == "Caf\xe9 tramway"


def test_an_entity_is_not_expanded(read, tmp_path):
    (secret := tmp_path / "secret").write_text("hush")
    entity = f'<!DOCTYPE document [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    xml = f"{entity}<document><body><p>{run('Hello &e;')}</p></body></document>"
    assert read(zipped({"word/document.xml": xml})).text == "Hello"
