"""Files of each kind that Moot reads, made in code."""

import io
import re
import textwrap
import zipfile
import zlib

LINES_A_PAGE = 50

# Each character's code is its own UTF-16, so any script can be read back. None can be seen.
_ANY_SCRIPT = (
    "<</Type/Font/Subtype/Type0/BaseFont/Any/Encoding/Identity-H/ToUnicode/Identity-H"
    "/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/Any/DW 1000/W[0 8191 500]"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]>>"
)
_LATIN = "<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>"


def pdf(pages, **options):
    """A page for each text. A blank line ends a paragraph, and "# " or "## " starts a heading.

    A paragraph that reads "[picture]" or "[chart]" is drawn as one. A page that reads "[scan]" is
    one large picture.
    """
    return drawn_pdf([typeset(page) for page in pages], **options)


def typeset(page):
    if page == "[scan]":
        return picture(0, 0, 612, 792)
    blocks = [(block, _wrapped(block)) for block in re.split(r"\n\s*\n", page.strip()) if block]
    scale = min(1, LINES_A_PAGE / (sum(len(lines) + 1 for _, lines in blocks) or 1))
    drawn, y = [], 720
    for block, lines in blocks:
        if block in ("[picture]", "[chart]"):
            y -= 130
            drawn.append((picture if block == "[picture]" else chart)(72, y + 10, 200, 120))
        else:
            size = {"# ": 16, "##": 13}.get(block[:2], 10)
            for line in lines:
                drawn.append(text(72, y, line, size * scale, bold=size > 10))
                y -= 1.3 * size * scale
        y -= 13 * scale
    return "".join(drawn)


def _wrapped(block):
    width = 45 if re.search("[\u3000-\u9fff]", block) else 95
    lines = re.sub("^#+ ", "", block).splitlines()
    return [part for line in lines for part in textwrap.wrap(line, width, break_on_hyphens=False)]


def text(x, y, words, size=10, bold=False):
    try:
        font, codes = "Bold" if bold else "Plain", words.encode("cp1252")
    except UnicodeEncodeError:
        font, codes = "Any", words.encode("utf-16-be")
    return f"BT /{font} {size:.2f} Tf {x} {y:.2f} Td <{codes.hex()}> Tj ET\n"


def picture(x, y, width, height):
    """A red one."""
    return f"q {width} 0 0 {height} {x} {y:.2f} cm /Picture Do Q\n"


def chart(x, y, width, height):
    """Four blue bars."""
    step = width / 4
    bars = (f"{x + n * step} {y:.2f} {step - 8} {height * (n + 1) / 4} re f" for n in range(4))
    return f"q 0 0 1 rg {' '.join(bars)} Q\n"


def drawn_pdf(pages, *, outline=(), locked=False, page_keys=""):
    """From each page's drawing commands. `outline` has a title and a page number for each entry."""
    objects = [b"", b"", b""]  # the catalogue, the list of pages and the outline

    def add(body, stream=None):
        if stream is not None:
            stream = zlib.compress(stream)
            body = f"<<{body}/Filter/FlateDecode/Length {len(stream)}>>stream\n"
        objects.append(body.encode() + (b"" if stream is None else stream + b"\nendstream"))
        return f"{len(objects)} 0 R"

    red = "/Subtype/Image/Width 64/Height 64/ColorSpace/DeviceRGB/BitsPerComponent 8"
    red = add(red, b"\xff\0\0" * 64 * 64)
    plain, bold = add(_LATIN.format("Helvetica")), add(_LATIN.format("Helvetica-Bold"))
    fonts = f"/Plain {plain}/Bold {bold}/Any {add(_ANY_SCRIPT)}"
    resources = add(f"<</Font<<{fonts}>>/XObject<</Picture {red}>>>>")
    shared = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources {resources}{page_keys}"
    kids = [add(f"<<{shared}/Contents {add('', page.encode())}>>") for page in pages]
    first = f"/First {len(objects) + 1} 0 R" if outline else ""
    for number, (title, page) in enumerate(outline, 1):
        following = f"/Next {len(objects) + 2} 0 R" if number < len(outline) else ""
        title = title.encode("utf-16-be").hex()
        add(f"<</Title<feff{title}>/Parent 3 0 R/Dest[{kids[page - 1]}/Fit]{following}>>")
    objects[0] = b"<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R>>"
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>".encode()
    objects[2] = f"<<{first}>>".encode()
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>" * locked

    file, table = bytearray(b"%PDF-1.7\n"), ["0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(f"{len(file):010} 00000 n \n")
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = f"trailer<</Size {len(table)}/Root 1 0 R{lock}>>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + f"xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode()


def encrypted_pdf():
    return pdf(["For members only."], locked=True)


def scanned_pdf():
    return pdf(["[scan]"])


def png(width=200, height=120, colour="red"):
    from PIL import Image

    Image.new("RGB", (width, height), colour).save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def docx(paragraphs, edit=lambda document: None):
    """ "# " or "## " starts a heading, "- " a list's item, and "[picture]" is one."""
    from docx import Document

    document = Document()
    for paragraph in paragraphs:
        mark, _, rest = paragraph.partition(" ")
        if paragraph == "[picture]":
            document.add_picture(io.BytesIO(png()))
        elif set(mark) == {"#"}:
            document.add_heading(rest, len(mark))
        elif mark == "-":
            document.add_paragraph(rest, "List Bullet")
        else:
            document.add_paragraph(paragraph)
    edit(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def xlsx(edit=lambda book: None, **tabs):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    edit(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return saved.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}
