"""Whether an inventory's row says that its bottle is gone, or has not yet come. The words are model-labelled."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Self

from precursa.tables.table import Table, heading_words

_GONE = (
    r"empty|emptied|disposed|discarded|finished|exhausted|(?:used|all) ?(?:up|used|gone)|thrown (?:out|away)|binned"
    r"|scrapped|(?:out of|not in|no longer in|no) stock|out ?of ?stock|r[au]n out|written off"
    r"|(?:none|nothing) (?:left|remaining)"
    r"|no longer (?:available|here|held)|used the last|(?:returned|sent back) to (?:the )?(?:supplier|vendor)"
    r"|leer|entsorgt|aufgebraucht|vide|[ée]puis[ée]e?|vac[ií][oa]|agotad[oa]|esaurit[oa]|已?用完"
)
_COMING = (
    r"on ?order|(?:on )?back ?order(?:ed)?|order (?:placed|pending|sent)|to be (?:ordered|delivered)|in transit"
    r"|not (?:yet )?(?:received|arrived|delivered)|awaiting (?:delivery|shipment|arrival|order|approval)"
    r"|pending (?:delivery|order)|bestellt|commandée?|en commande"
)
_DISPOSAL = r"(?:for|awaiting|pending|sent to) (?:disposal|waste)"
# These have other meanings in a sentence: `ordered from Alfa`, `depleted uranium`, `water removed`.
_GONE_IF_ALONE = r"depleted|consumed|archived|deleted|removed|retired|destroyed|returned|gone|lost|inactive"
_COMING_IF_ALONE = r"ordered|(?:need )?to (?:order|buy)|requested"
# These are said of a data sheet or a label too, and so count only where the bottle is the subject.
_STATUS = (
    r"missing|not found|unavailable|not available|out|waste|trash(?:ed)?|disposal|verbraucht"
    r"|pending|shipped|cancell?ed|wish ?list"
)

_ANYWHERE = re.compile(rf"\b(?:{_GONE}|{_COMING}|{_DISPOSAL})\b")
_ALONE = re.compile(rf"(?:(?:bottle|container|status) )?(?:{_GONE_IF_ALONE}|{_COMING_IF_ALONE})(?: (?:on|in))?[\d ]*")
# What makes such a word untrue of this bottle today: `half empty`, `reorder when empty`, `new bottle on order`.
_QUALIFIED = re.compile(
    r"\b(?:not|never|non|nicht|pas|near|nearly|almost|fast|presque|casi|half|halb|third|quarter|partly|partially"
    r"|mostly|soon|when|if|once|until|before|after|be|more|another|new|second|spare|replacement|refill|old|other"
    r"|2nd|extra|next|previous|one)\b|% $|\d ?/ ?\d $|\d of \d"
)
_AFTERWARDS = re.compile(r" (?:weight|mass|containers|bottles|soon|when|no\b|false)")
_ARRIVED = re.compile(r"\b(?<!not )(?<!yet )(?<!be )(?:received|arrived|delivered|opened)\b")
_CLAUSES = re.compile(r"[,;()\[\]]|\.(?!\d)| - ")

_YES = re.compile(r"y|yes|true|t|x|ja|oui|s[ií]|1|[✓✔☑✅]")
_NO = re.compile(r"n|no|false|f|nein|non|none|not yet|0|[✗✘☐❌]")
_FILLER = re.compile(
    r"\b(?:is|was|has|been|date|dated|at|on(?! (?:order|hand|shelf))|by|of(?! stock)|flag|marked|bottle|container"
    r"|currently|still|y|n|yes|no(?! stock)|am|yyyy|mm|dd)\b"
)
_HEADINGS = {
    "gone": rf"{_GONE}|{_GONE_IF_ALONE}|{_DISPOSAL}|disposal|discard|removal|missing|unavailable",
    "coming": _COMING,
    "ordered": r"order(?:ed)?",
    "arrived": r"received|arrived|arrival|delivered|receipt",
    "present": r"(?:in ?)?stock(?:ed)?|availab(?:le|ility)|active|present|on (?:hand|shelf)|have|vorhanden|disponible",
}
_ABOUT_THE_BOTTLE = (
    r"status|state|condition|location|cabinet|cupboard|shelf|storage|note|comment|remark|availab|stock|left|remain"
    r"|quantity|amount"
)
_ABOUT_SOMETHING_ELSE = r"\bm?sds\b|hazard|safety|precaution|instruction|procedure|project|inspection|audit|url|link"


@dataclass(frozen=True, slots=True)
class Availability:
    """The columns of an inventory that can say so, by their index."""

    header: list[str]
    flags: dict[str, list[int]]  # by the keys of `_HEADINGS`: the heading says it, and a cell is a yes, a no or a date
    texts: list[int]
    statuses: list[int]  # those of `texts` that describe the bottle itself

    @classmethod
    def of(cls, table: Table, identity: list[int]) -> Self:
        """`identity` are the columns that name the reagent."""
        flags: dict[str, list[int]] = {kind: [] for kind in _HEADINGS}
        texts, statuses = [], []
        for at, heading in enumerate(map(heading_words, table.header)):
            if re.search(_ABOUT_SOMETHING_ELSE, heading) and at not in identity:
                continue
            texts.append(at)
            if re.search(_ABOUT_THE_BOTTLE, heading):
                statuses.append(at)
            subject = " ".join(_FILLER.sub("", heading).split())
            for kind, pattern in _HEADINGS.items():
                if re.fullmatch(pattern, subject) and at not in identity:
                    flags[kind].append(at)
        # A column of arrivals that nobody fills in does not mean that nothing has come.
        flags["arrived"] = [at for at in flags["arrived"] if any(row.cells[at].strip() for row in table.sample)]
        return cls(table.header, flags, texts, statuses)

    def mark(self, cells: list[str], has_some_left: bool) -> str | None:
        """What marks this row's bottle as not on the shelf, to be quoted, or None.

        With `has_some_left`, a column of orders is about the next bottle.
        """
        said = [cell.casefold() for cell in cells]
        has_arrived = any(_is_set(said[at]) for at in self.flags["arrived"])
        has_arrived = has_arrived or bool(_ARRIVED.search(";".join(said[at] for at in self.texts)))
        is_here = has_arrived or has_some_left or any(_YES.fullmatch(said[at]) for at in self.flags["present"])

        flagged = [at for at in self.flags["gone"] if _is_set(said[at]) or self._is_signed(at, said[at])]
        flagged += [at for at in self.flags["present"] + self.flags["arrived"] if _NO.fullmatch(said[at])]
        if not is_here:
            flagged += [at for at in self.flags["coming"] if _is_set(said[at])]
            # The date of an order stays in the row for good, so it tells something only beside that of arrival.
            is_open = _is_set if self.flags["arrived"] else _YES.fullmatch
            flagged += [at for at in self.flags["ordered"] if is_open(said[at])]
        if flagged:
            return f"{self.header[flagged[0]][:40]}: {cells[flagged[0]][:40]}"
        for at in self.texts:
            if _says_absent(said[at], at in self.statuses, has_arrived):
                return cells[at][:60]
        return None

    def _is_signed(self, at: int, cell: str) -> bool:
        """Whether a name stands under a heading such as `Disposed by`."""
        is_name = re.fullmatch(r"[^\W\d][\w. ]+", cell) and not re.fullmatch("na|nan|null|nat", cell)
        return bool(is_name) and not _NO.fullmatch(cell) and heading_words(self.header[at]).endswith("ed by")


def is_marked_absent(label: str) -> bool:
    """Whether a label by itself says that its bottle is gone or on order: `BaCO3 (empty)`."""
    said = label.casefold()
    return _says_absent(said, is_status=False, has_arrived=bool(_ARRIVED.search(said)))


def is_mark(text: str) -> bool:
    """Whether a text names nothing, and only says that something is gone or on order: `EMPTY`, `Disposed 2024`."""
    words = heading_words(text)
    return bool(_ANYWHERE.match(words) or _ALONE.fullmatch(words))


def _is_set(cell: str) -> bool:
    """Whether a cell is a yes, a count above zero, or a date that is not still to come."""
    if _YES.match(cell) and _YES.fullmatch(re.split(r"[ ,;(]", cell)[0]):
        return True
    if iso_date := re.match(r"\d{4}-\d\d-\d\d", cell):
        return "1901" < iso_date[0] <= date.today().isoformat()  # a database writes no date as 0000-00-00
    if year := re.search(r"(?<!\d)[12]\d{3}(?!\d)", cell):
        return 1901 < int(year[0]) <= date.today().year
    return bool(re.search("[1-9]", cell))


@lru_cache(maxsize=4096)  # the cells of a column repeat
def _says_absent(cell: str, is_status: bool, has_arrived: bool) -> bool:
    if is_status and re.fullmatch(_STATUS, cell.replace("_", " ")):
        return True
    for clause in _CLAUSES.split(cell):
        words = " ".join(re.sub(r"[-_:.!*?]", " ", clause).split())
        found = _ANYWHERE.search(words)
        if found and not _QUALIFIED.search(words[: found.start()]) and not _AFTERWARDS.match(words, found.end()):
            return True
        if _ALONE.fullmatch(words.replace("/", " ")) and not (has_arrived and re.search(_COMING_IF_ALONE, words)):
            return True
    return False
