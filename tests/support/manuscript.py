"""A long report on a region's water supply, with an edit and the sentences that depend on it."""

import random
from dataclasses import dataclass
from itertools import pairwise

PAGE = 2_800
CHAPTERS = """Catchments,Storage,Demand,Leakage,Treatment,Pumping,Tariffs,Floods,Groundwater,
Metering,Ecology,Governance,Finance,Forecasts""".replace("\n", "").split(",")
PLACES = "Alder Brook Carrow Dunmere Elwick Farley Glenn Harrow Islip Jesmond Kelby Lowther".split()  # noqa: SIM905
WORDS = {
    "who": "the survey team|the regional board|an outside auditor|the night shift|the planning "
    "office|a visiting hydrologist|the parish council|the works manager|our field staff",
    "did": "measured|questioned|mapped|recorded|underestimated|reviewed|modelled|compared|sampled",
    "what": "the winter inflow|silt behind the weir|pressure in the old mains|summer evaporation|"
    "the cost of dredging|household demand|seepage under the dam|the yield of the boreholes|"
    "chlorine at the outlet|wear on the pumps|the spring snowmelt|runoff from the moor",
    "when": "before the thaw|after the autumn storms|during the long repair|in the dry years|"
    "at the end of each quarter|while the tunnel was shut|once the meters were fitted",
    "how": "rose slowly|fell by half|barely moved|swung from week to week|settled|doubled|"
    "tracked the rainfall|lagged behind the forecast",
    "why": "the gauges were moved|farms drew more than their licence|the valley was replanted|"
    "records were kept by hand|the town kept growing|a culvert had collapsed|power was rationed",
    "aspect": "Records|Methods|Trends|Exceptions|Costs|Risks|Field notes|Open questions",
    "quality": "balanced|brittle|shallow|seasonal|isolated|redundant|sheltered|metered|tidal",
    "thing": "basin|main|district|aquifer|channel|tariff|station|outfall|cistern|spillway",
}
SENTENCES = [
    "{who} {did} {what} at {place} {when}.",
    "At {place}, {what} {how} {when}, probably because {why}.",
    "It is not clear why {what} {how}, although {who} believes that {why}.",
    "{when}, {who} {did} {what} on {small} separate visits.",
    "The ledger for {place} puts {what} at {large} units, against {other} a decade earlier.",
    "Because {why}, {what} {how}, and {who} asked for a second opinion.",
    "Nobody at {place} had {did} {what} until {year}.",
    "About {small}% of the change in {what} came {when}.",
    "Had {who} {did} {what} sooner, the works at {place} might have been spared.",
]
DECOYS = [
    "The tunnel at Kelby is 11,250 metres long.",
    "A cubic metre cost 12.50 in the last accounts.",
    "The upper valley is drought-prone, and its farmers are ready to say so.",
    "The crest stands at 1,250.5 feet above the sea.",
    "Some 125 households were never connected.",
]
EDIT = ("at least 1,250 hours of peak demand", "at least 1,480 hours of peak demand")


@dataclass(frozen=True)
class Manuscript:
    text: str
    pages: list[str]  # Joined, they are the text.
    edit: tuple[str, str]
    planted: list[str]


def manuscript(kind="latex", pages=140, seed=1):
    writer = _Writer(kind == "latex", random.Random(seed))
    slots = max(40, pages * PAGE // 555)
    planted = writer.write(slots, chapters=max(2, min(len(CHAPTERS), pages // 10)))
    text = "\n\n".join(writer.blocks) + "\n"
    cuts = [text.index("\n", len(text) * n // pages) + 1 for n in range(1, pages)]
    return Manuscript(text, [text[a:b] for a, b in pairwise([0, *cuts, len(text)])], EDIT, planted)


class _Writer:
    def __init__(self, latex, chance):
        self.latex, self.chance = latex, chance
        self.blocks, self.planted, self.ordinary, self.terms = [], [], [], []
        self.cites = {}
        self.chapter = self.section = self.count = 0

    def write(self, slots, chapters):
        if self.latex:
            self.blocks.append("\\documentclass{report}\n\\begin{document}")
        plants = [*self.plants(), *(lambda d=decoy: self.paragraph(d) for decoy in DECOYS)]
        due = dict(zip(sorted(self.chance.sample(range(slots), len(plants))), plants, strict=True))
        for slot in range(slots):
            if slot * chapters // slots == self.chapter:
                self.chapter, self.section, self.count = self.chapter + 1, 0, 0
                self.heading("chapter", self.chapter, CHAPTERS[self.chapter - 1])
            if slot % 12 == 0 or not self.section:
                self.section += 1
                title = f"{self.pick('aspect')} at {self.chance.choice(PLACES)}"
                self.heading("section", f"{self.chapter}.{self.section}", title)
            due.get(slot, self.filler)()
        if self.latex:
            self.blocks.append("\\end{document}")
        return self.planted

    def plants(self):
        def said(sentence):
            self.planted.append(sentence.format(**self.cites))
            return self.planted[-1]

        def prose(*sentences):
            return [lambda s=sentence: self.paragraph(said(s)) for sentence in sentences]

        defining = f"A reservoir is {self.marked('drought-ready')} if it holds {EDIT[0]}."
        grouped = "1{{,}}250" if self.latex else "1 250"
        lemma = "Two drought-ready reservoirs on one main can share a single spillway."
        theorem = "By {lemma}, the northern network needs no third spillway."
        caption = "Shortfall of each site against the 1,250 hours required."
        return [
            lambda: self.statement("Definition", defining, "definition"),
            *prose(
                "Only four sites meet {definition} today.",
                "Carrow has been drought-ready since its wall was raised.",
                "The board promised 1,250 hours of cover to every town.",
                "The insurers adopted {definition} without amendment.",
            ),
            lambda: self.statement("Lemma", said(lemma), "lemma"),
            *prose(
                "Drought-ready sites pay the lower levy.",
                "A store of 1250 hours would have outlasted the worst summer on record.",
                "The saving at Elwick follows from {lemma}.",
                "Inspectors apply {definition} each April.",
            ),
            lambda: self.statement("Theorem", said(theorem), "theorem"),
            lambda: self.table(said(caption), "table"),
            *prose(
                "No drought-ready reservoir has ever been rationed.",
                f"Dunmere falls just short of {grouped} hours.",
                "The capital plan rests on {theorem}.",
                "The worst gap in {table} is at Farley.",
                "Engineers have doubted {lemma} for years.",
                "Making Islip drought-ready would take three summers.",
                "The loan was sized for a reserve of 1,250 hours.",
                "Without {theorem}, the budget would not close.",
                "Small ponds fall outside {definition} altogether.",
            ),
        ]

    def filler(self):
        roll = self.chance.random()
        if roll < 0.03:
            self.terms.append(f"{self.pick('quality')} {self.pick('thing')}")
            rule = f"{self.pick('what')} {self.pick('how')} {self.pick('when')}"
            self.statement("Definition", f"We speak of a {self.marked(self.terms[-1])} if {rule}.")
        elif roll < 0.08:
            kind = self.chance.choice(["Lemma", "Theorem"])
            self.statement(kind, f"{self.sentence()} {self.aside()}")
        elif roll < 0.11:
            self.table(f"Readings of {self.pick('what')}.")
        else:
            self.paragraph(self.aside() if roll < 0.4 else self.sentence())

    def aside(self):
        if self.terms and self.chance.random() < 0.4:
            return f"This is usual for a {self.chance.choice(self.terms)}."
        return f"Compare {self.chance.choice(self.ordinary)}." if self.ordinary else self.sentence()

    def pick(self, part):
        return self.chance.choice(WORDS[part].split("|"))

    def sentence(self):
        number = self.chance.randint
        sentence = self.chance.choice(SENTENCES).format(
            **{part: self.pick(part) for part in WORDS},
            place=self.chance.choice(PLACES),
            small=number(2, 40),
            large=f"{number(2_000, 9_999):,}",
            other=number(200, 999),
            year=number(1950, 2020),
        )
        return sentence[0].upper() + (sentence.replace("%", "\\%") if self.latex else sentence)[1:]

    def paragraph(self, including):
        sentences = [self.sentence() for _ in range(self.chance.randint(4, 8))]
        sentences.insert(self.chance.randrange(len(sentences)), including)
        self.blocks.append(" ".join(sentences))

    def marked(self, term):
        return f"\\emph{{{term}}}" if self.latex else f"*{term}*"

    def heading(self, level, number, title):
        marks = "#" if level == "chapter" else "##"
        latex = f"\\{level}{{{title}}}\\label{{sec:{number}}}"
        self.blocks.append(latex if self.latex else f"{marks} {number} {title}")

    def numbered(self, kind, name):
        self.count += 1
        number = f"{self.chapter}.{self.count}"
        label = f"{kind[:3].lower()}:{number}"
        cite = f"{kind}~\\ref{{{label}}}" if self.latex else f"{kind} {number}"
        if name:
            self.cites[name] = cite
        else:
            self.ordinary.append(cite)
        return f"\\label{{{label}}}" if self.latex else f"**{kind} {number}.**"

    def statement(self, kind, words, name=None):
        mark, environment = self.numbered(kind, name), kind.lower()
        latex = f"\\begin{{{environment}}}{mark}\n{words}\n\\end{{{environment}}}"
        self.blocks.append(latex if self.latex else f"{mark} {words}")

    def table(self, caption, name=None):
        mark = self.numbered("Table", name)
        rows = [(place, self.chance.randint(200, 999)) for place in self.chance.sample(PLACES, 4)]
        if self.latex:
            body = "".join(f"{place} & {value} \\\\\n" for place, value in rows)
            self.blocks.append(
                f"\\begin{{table}}\n\\caption{{{caption}}}{mark}\n\\begin{{tabular}}{{lr}}\n"
                f"Site & Reading \\\\\n{body}\\end{{tabular}}\n\\end{{table}}"
            )
        else:
            body = "".join(f"\n| {place} | {value} |" for place, value in rows)
            self.blocks += [f"{mark} {caption}", f"| Site | Reading |\n| --- | --- |{body}"]
