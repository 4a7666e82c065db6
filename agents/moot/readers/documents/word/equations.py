"""Word's equations as LaTeX, which both models and the page can read."""

from moot.readers.documents.office import Element, attribute

# Each blank is a part of the element, by its tag.
_SHAPES = {
    "f": r"\frac{<num>}{<den>}",
    "sSup": "<e>^{<sup>}",
    "sSub": "<e>_{<sub>}",
    "sSubSup": "<e>_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}<e>",
    "rad": r"\sqrt[<deg>]{<e>}",
    "nary": "_{<sub>}^{<sup>} <e>",
    "func": "<fName> <e>",
    "limLow": "<e>_{<lim>}",
    "limUpp": "<e>^{<lim>}",
    "bar": r"\overline{<e>}",
    "acc": "{<e>}",
}
_ACCENTS = {"\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u0308": "ddot"}
_ACCENTS |= {"\u0302": "hat", "\u030c": "check", "\u20d7": "vec"}
_ESCAPED = str.maketrans({sign: f"\\{sign}" for sign in "{}%$#"})


def latex(element: Element | None) -> str:
    if element is None or element.tag in ("del", "moveFrom"):
        return ""
    match tag := str(element.tag):
        case "t":
            return (element.text or "").translate(_ESCAPED)
        case "d":
            inside = _setting(element, "sepChr", "|").join(map(latex, element.iterfind("e")))
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "m" | "eqArr":
            rows = [row.findall("e") for row in element.iterfind("mr")]
            rows = rows or [[row] for row in element.iterfind("e")]
            inside = r" \\ ".join(" & ".join(map(latex, row)) for row in rows)
            return rf"\begin{{matrix}} {inside} \end{{matrix}}"
        case "f" if _setting(element, "type", "") == "noBar":
            return _filled(r"{<num> \atop <den>}", element)
        case "nary":
            return _setting(element, "chr", "∫") + _filled(_SHAPES[tag], element)
        case "acc":
            accent = _ACCENTS.get(_setting(element, "chr", ""), "hat")
            return f"\\{accent}{_filled(_SHAPES[tag], element)}"
    return _filled(_SHAPES[tag], element) if tag in _SHAPES else "".join(map(latex, element))


def _filled(shape: str, element: Element) -> str:
    text, *blanks = shape.split("<")
    for blank in blanks:
        tag, _, after = blank.partition(">")
        text += latex(element.find(tag)) + after
    return text.replace("_{}", "").replace("^{}", "").replace(r"\sqrt[]", r"\sqrt")


def _setting(element: Element, name: str, default: str) -> str:
    setting = element.find(f"{element.tag!s}Pr/{name}")
    return default if setting is None else attribute(setting).translate(_ESCAPED)
