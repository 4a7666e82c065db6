"""The five-step rating, and reading it in a reply. What is in doubt is not read."""

import re
import unicodedata
from collections.abc import Sequence

from moot.blocks.answers import short
from moot.core.replies import whole_json
from moot.tables.cells import fold

_SPELLINGS = {
    "Buy": "strong buy, kaufen, kauf, acheter, achat, comprar, compra, acquistare, kopen, "
    "买入, 買入, 買進, 强烈买入, 買い, 매수, покупать",
    "Overweight": "over weight, outperform, accumulate, übergewichten, uebergewichten, "
    "surpondérer, sobreponderar, sovrappesare, 增持, 超配, 加碼, オーバーウェイト, 비중확대",
    "Hold": "neutral, equal weight, market perform, halten, conserver, neutre, mantener, manter, "
    "mantenere, houden, 持有, 中性, 中立, 보유, 중립, держать",
    "Underweight": "under weight, underperform, reduce, untergewichten, reduzieren, sous pondérer, "
    "alléger, infraponderar, sottopesare, 减持, 減持, 低配, 減碼, アンダーウェイト, 비중축소",
    "Sell": "strong sell, verkaufen, verkauf, vendre, vente, vender, venta, venda, vendere, "
    "verkopen, 卖出, 賣出, 强烈卖出, 売り, 매도, продавать",
}
RATINGS = tuple(_SPELLINGS)

_MEANT = {
    fold(word): rating
    for rating, others in _SPELLINGS.items()
    for word in (rating, *others.split(","))
}
_ANY = re.compile(
    rf"(?<![a-z])(?<!from )(?<!not )({'|'.join(sorted(_MEANT, key=len)[::-1])})(?![a-z])"
)
_LEANINGS = {"bullish|看多|看涨": RATINGS[:3], "bearish|看空|看跌": RATINGS[2:]}

# A reply with a "Rating" may also have a "Recommendation", in prose.
_LABELS = (
    "rating|评级|評級|評価|レーティング|투자의견|등급|bewertung|einstufung|notation|calificación"
    "|classificação|valutazione|рейтинг",
    "recommendation|decision|verdict|transaction proposal|empfehlung|recommandation"
    "|recomendación|recomendação|raccomandazione|建议|建議",
)
_LINES = [
    re.compile(
        r"(?:^[ \t#*_`-]{0,8}(?:\d{1,2}[.)] )?|(?<=[.!?。]) ?)[*_]{0,2}"
        rf"(?:(?:my|our|the|final|overall|investment) |最终|最終|投资|投資){{0,3}}(?:{labels})"
        r"[*_ ]{0,3}(?:[:=]|[–—-] |(?=\r?$))[*_\s]{0,12}(.{0,300})",
        re.IGNORECASE | re.MULTILINE,
    )
    for labels in _LABELS
]
_ASIDE = re.compile(r"[(,;:!—–]| - |[.。](?!\d)")


def read_rating(reply: str, options: Sequence[str] = RATINGS) -> str | None:
    """None unless every line that gives a rating gives the same one."""
    if isinstance(data := whole_json(reply), dict):
        reply = "\n".join(f"{key}: {value}" for key, value in data.items())
    reply = unicodedata.normalize("NFKC", reply)
    bare = [reply[:300]] if len(reply.split()) <= 2 else []
    stated = next(filter(None, (lines.findall(reply) for lines in _LINES)), bare)
    read = {_step(text) if options == RATINGS else _option(text, options) for text in stated}
    return read.pop() if len(read) == 1 else None


def _option(text: str, options: Sequence[str]) -> str | None:
    return found.text if (found := short(text, options)) else None


def _step(text: str) -> str | None:
    """It must stand alone, or before an aside that does not say otherwise."""
    text = re.sub(r"[*_`\"“”<>\[\]【】「」]", "", fold(text))
    sentence = re.split(r"[.。](?!\d)", text)[0]
    if not (rating := _MEANT.get(_ASIDE.split(sentence)[0].strip().replace("-", " "))):
        return None
    named = {_MEANT[word] for word in _ANY.findall(sentence)}
    at_odds = (rating not in fit for words, fit in _LEANINGS.items() if re.search(words, sentence))
    return None if named - {rating} or any(at_odds) else rating
