"""Which columns of a recipe file say how a run went. One that may, and is not understood, makes its rows unclear."""

import re
from collections import Counter
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto

from precursa.chemistry.elements import INDEX
from precursa.corpus.outcomes import NO_IMPURITY, judged, read_outcome, read_phases, read_share
from precursa.corpus.phases import Role, formula_named, roles
from precursa.corpus.recipe import FAILED, IMPURE, PURE, UNCLEAR, Phase, Recipe
from precursa.corpus.recipe_cells import cell_at, heading_words, is_in_percent
from precursa.corpus.structure_types import type_named
from precursa.tables.table import Row

FOUND_HEADINGS = ("found", "phases", "impurities", "impurity phases", "xrd")


class Kind(Enum):
    OUTCOME = auto()  # yes is a success, and a number is the target's share
    FAILURE = auto()  # yes is a failure
    IMPURITIES = auto()  # the phases other than the target, their share, or whether there were any
    PHASES = auto()
    FRACTIONS = auto()  # of the phases in another column
    POSSIBLE = auto()  # it may hold outcomes, but what yes or a number means is not known


# A heading is matched as its words in lower case, with one space between them.
_ABOUT_SOMETHING_ELSE = re.compile(
    r"""\b(?:
    precursors?|reagents?|reactants?|starting|gas|dopant|supplier|lot|order|stock
    |files?|filename|path|url|link|date|(?<!phase\ )id|instrument|operator
    |time|temp|temperature|transition|diagram|factor|quantum|energy|colou?r|product\ (?:form|shape|weight)
    |(?<!as\ )(?:expected|predicted|intended)(?!.*\ (?:obtained|formed|found))
    |(?<!by\ )mass(?!\ (?:fraction|percent))|g|mg
    )\b""",
    re.VERBOSE,
)
_SUCCESS = (
    r"(?:outcomes?|results?|success(?:ful)?|succeeded|work(?:ed|s)?|pure|purity|phasepure|single phase|obtained|formed"
    r"|synthesi[sz]ed|target(?: phase)?(?: wt| weight| mass| mol)? (?:fraction|frac|share|content|yield|wt))"
)
_UNIT = r"(?: (?:wt|by mass|by weight|mol|vol|pct|percent|y|n|yes|no|by|p?xrd|flag))*"
_HEADINGS = (
    (Kind.POSSIBLE, r"\b(?:not|non|pass fail|success fail\w*)\b.*\b(?:pure|work|success|form)\w*|\bpass fail\b"),
    (Kind.IMPURITIES, r"impur|\b(?:second(?:ary)?|other|minor|extra|multi) ?phases?\b|\b(?:by|side) ?products?\b"),
    (Kind.FAILURE, r"\b(?:fail(?:ed|ure)?|unsuccessful)\b"),
    (Kind.OUTCOME, rf"\b{_SUCCESS}(?: phase)?{_UNIT}$"),
    (Kind.FRACTIONS, rf"^(?:(?:phase|weight|wt|mass|mole?) )*(?:fractions{_UNIT}|wt)$"),
    (Kind.PHASES, r"\b(?:phases|found)\b"),
    (
        Kind.POSSIBLE,
        r"xrd|diffract|rietveld|refine|\bphase|\bpur[ei]|outcome|result|succe|status|yield|quality|verdict|conclusion"
        r"|erfolg|ergebnis|r[éi]sult|[ée]xito|结果|結果|成功|amorphous|crystallinity|\breacted"
        r"|conversion|\bproducts?\b|\bfraction\b|^(?:label|class|score|rating|ok|good|made)$",
    ),
)
_LEFT_OVER = re.compile(r"\bunreacted\b|\b(?:precursors?|reagents?|starting materials?) (?:left|remain\w*)$")
_STEP_OR_PROPERTY = re.compile(
    r"pellet|press|grind|ground|mill|dried|dry|quench|seal|flux|glove|calcin|sinter|anneal|cover|lid|bed|binder|excess"
    r"|vacuum|dop|publish|sensitive|toxic|hazard|conduct|magnet|transparent|^x$|^$|unnamed|index|replicate"
)
_YES = re.compile(r"(?i)y|yes|true|1|[✓✔✅]")
_NO = re.compile(r"(?i)n|no|false|0|[✗✘❌]")
_NOT_MEASURED = re.compile(r"(?i)n/?a|nan|null|[-–—]+")
_MARKS_A_FAILURE = re.compile(r"(?i)fail(?:ed|ure)?|unsuccessful|impure")
_MARKS_A_SUCCESS = re.compile(r"(?i)(?:phase.)?pure|single.phase|success(?:ful)?|worked")
_FAILURE_IN_A_NOTE = re.compile(
    r"""\bfail|unsuccess|incomplete|instead\W*$
    |(?:not|n['’]t)\ (?:(?:phase.)?pure|single.phase|work|form|react|succe|obtained)
    |\bno\ (?:reaction|target|product|success|good)
    # Other phases
    |impur|unreacted|(?:second(?:ary)?|multi|mixed|wrong|\btwo|\bthree|\b[23]).?phase
    |(?:extra|unknown|unindexed)\ peak|amorphous|decomposed|\d\ (?:left|remain)|contains\ \w+\d|only\ \d+\ ?(?:wt\ ?)?%
    |(?:mostly|mainly|only|just|still|recovered)\ (?:the\ )?(?:starting|precursors|reagents)
    # Mishaps
    |(?:^|[,;]\ |sample\ |pellet\ )melted|reacted\ with\ (?:the\ )?(?:crucible|tube|quartz|silica)
    |explod|burst|shatter|abort|tripped|power\ (?:cut|outage|loss)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DENIED = re.compile(
    r"(?i)\b(?:no|not|never|without|free (?:of|from)) "
    r"(?:(?:any|signs?|traces?|evidence|of|detectable|visible|obvious) )*"
    r"(?:impur|unreacted|second|extra|unknown|unindexed|amorphous|fail|explod|burst)|impurity.free"
)
_SAID_TO_BE_ABSENT = re.compile(r"\b[Nn]ot? (?:(?:sign|trace) of )?([^\s,;!]*[^\s,;!.])")
_LETTER_GRADE = re.compile(r"[A-F][+-]?")
_MAY_NAME_THE_PRODUCT = re.compile(r"observed|identified|actual|output|characteri[sz]ation|analysis")
_SAMPLE_CODE = re.compile(r"(?=.*[A-Za-z])(?=.*\d)[\w./-]+")
_BARE_NUMBER = re.compile(r"[~≈<>≥≤]?\s*(\d+(?:[.,]\d+)?|\.\d+)")
_HIGHEST_SCORE = 10
_WORST_FIRST = (FAILED, IMPURE, PURE)


@dataclass(frozen=True, slots=True)
class Column:
    at: int
    heading: str
    kind: Kind
    unscaled: Set[str]  # the cells whose number may be a fraction, a percentage or a score
    says_none: bool  # whether a cell says that there was no impurity, so that a blank one does not


@dataclass(frozen=True, slots=True)
class Reading:
    """What one cell says. With neither an outcome nor phases, it was not understood."""

    stated: str = ""  # as `read_outcome` takes it
    phases: tuple[Phase, ...] = ()


class OutcomeColumns:
    def __init__(self, header: Sequence[str], rows: Sequence[Row], targets: Set[str], taken: Collection[int]) -> None:
        """`taken` are the columns that are known to hold something else."""
        self._columns: list[Column] = []
        self._notes: dict[int, str] = {}  # the other columns that tell of a failure somewhere
        self.used: list[int] = []
        for at, heading in enumerate(header):
            if at in taken or _is_purity_of_a_reagent(heading, rows, taken, targets):
                continue
            cells = Counter(text for row in rows if (text := cell_at(row, at)))
            if kind := _kind(heading, cells, targets, len(rows)):
                self.used.append(at)
                if cells:
                    says_none = any(map(NO_IMPURITY.fullmatch, cells)) or any(map(_BARE_NUMBER.match, cells))
                    self._columns.append(Column(at, heading, kind, _unscaled(heading, kind, cells), says_none))
            elif any(_tells_of_a_failure(text, targets) for text in cells):
                self._notes[at] = heading
        self._fractions = next((each for each in self._columns if each.kind is Kind.FRACTIONS), None)
        self._columns = [each for each in self._columns if each.kind is not Kind.FRACTIONS]

    def judge(self, recipe: Recipe, row: Row) -> tuple[Recipe, str | None]:
        """The recipe with its outcome and phases, and the reason if the outcome is unclear.

        Of several columns the worst outcome counts.
        """
        stated: list[str] = []
        phases: list[Phase] = []
        unread: list[Column] = []
        has_verdict = False
        for column in self._columns:
            text = cell_at(row, column.at)
            if not text or (_NOT_MEASURED.fullmatch(text) and text != "Na"):
                continue
            reading = self._read(column, text, row, recipe)
            phases += [phase for phase in reading.phases if phase not in phases]
            if reading.stated:
                stated.append(reading.stated)
                has_verdict = has_verdict or column.kind is Kind.OUTCOME or "%" in reading.stated
            elif not reading.phases:
                unread.append(column)
        recipe = replace(recipe, found=tuple(phases))
        shown = judged(recipe)[0].outcome if phases else None
        if shown in (IMPURE, FAILED) and not has_verdict:  # "no impurities" or "not failed" says less than the phases
            stated.append(shown)
        if stated:
            # Of equal outcomes, a share says more than a word.
            worst = min(stated, key=lambda text: (_WORST_FIRST.index(read_outcome(text)), read_share(text) or 2))
            return judged(recipe, worst)
        if phases and all(column.kind is not Kind.OUTCOME for column in unread):
            return judged(recipe)
        if doubt := self._doubt(recipe, row, unread):
            return replace(recipe, outcome=UNCLEAR), doubt
        return judged(recipe, PURE if self._columns else "")

    def _doubt(self, recipe: Recipe, row: Row, unread: Sequence[Column]) -> str | None:
        """Why a row that gives no outcome cannot count as a success."""
        for column in unread:
            text = cell_at(row, column.at)
            cell = f"{text[:60]!r} under {column.heading[:60]!r}"
            if text in column.unscaled:
                return f"{cell} may be a fraction, a percentage or a score: write the purity with its % sign"
            if column.kind is Kind.POSSIBLE:
                return f"{cell} may be its outcome: head that column 'outcome' or delete it, or add one so headed"
            return f"{cell} is not pure, impure, failed or a purity"
        for at, heading in self._notes.items():
            if _tells_of_a_failure(text := cell_at(row, at), {recipe.target.text}):
                return f"{text[:60]!r} under {heading[:60]!r} may tell of a failure: give the run an 'outcome'"
        # In a column that only ever names impurities, a blank cell means none.
        if any(column.kind is not Kind.IMPURITIES or column.says_none for column in self._columns):
            return f"it has no outcome under {self._columns[0].heading[:60]!r}, where other rows have one"
        return None

    def _read(self, column: Column, text: str, row: Row, recipe: Recipe) -> Reading:
        if text in column.unscaled:
            return Reading()
        is_number = read_share(text) is not None
        if is_in_percent(column.heading) and _BARE_NUMBER.fullmatch(text):
            text += "%"
        is_yes, is_no = _YES.fullmatch(text), _NO.fullmatch(text)
        if column.kind is Kind.IMPURITIES:
            if is_no or NO_IMPURITY.fullmatch(text):
                return Reading(PURE)
            if is_yes:
                return Reading(IMPURE)
            if (share := read_share(text)) is not None:
                return Reading() if text[0] in ">≥" else Reading(f"{100 * (1 - share):g}%")
            return Reading(phases=_as_impurities(self._phases(column, text, row), recipe))
        if column.kind is Kind.FAILURE:
            if is_no or NO_IMPURITY.fullmatch(text):
                return Reading(PURE)
            return Reading(FAILED) if is_yes or read_outcome(text) == FAILED else Reading()
        if column.kind is not Kind.OUTCOME and (is_yes or is_no or is_number):
            return Reading()
        if column.kind is Kind.PHASES and NO_IMPURITY.fullmatch(text):
            return Reading(PURE)
        phases = () if is_yes or is_no else self._phases(column, text, row)
        outcome = read_outcome(text)
        if column.kind is Kind.PHASES and outcome != PURE:
            return Reading(phases=phases)
        if outcome != UNCLEAR:
            return Reading(text)
        return Reading(phases=phases) if _are_known_phases(phases) else Reading()

    def _phases(self, column: Column, text: str, row: Row) -> tuple[Phase, ...]:
        if self._fractions is None:
            return read_phases(text, in_percent=is_in_percent(column.heading))
        in_percent = is_in_percent(column.heading) or is_in_percent(self._fractions.heading)
        return read_phases(text, cell_at(row, self._fractions.at), in_percent=in_percent)


def _kind(heading: str, cells: Counter[str], targets: Set[str], row_count: int) -> Kind | None:
    """What a column holds, by its heading or else by its cells."""
    words = " ".join(heading_words(heading))
    if _LEFT_OVER.search(words):
        return Kind.IMPURITIES
    by_heading = _kind_of_share(heading, targets)
    if by_heading is None:
        if _ABOUT_SOMETHING_ELSE.search(words) or (words == "label" and all(map(_SAMPLE_CODE.fullmatch, cells))):
            return None
        by_heading = next((kind for kind, pattern in _HEADINGS if re.search(pattern, words)), None)
    if by_heading in (None, Kind.POSSIBLE) and any(map(_MARKS_A_FAILURE.fullmatch, cells)):
        readable = sum(count for text, count in cells.items() if read_outcome(text) != UNCLEAR)
        if 2 * readable > cells.total():
            return Kind.OUTCOME
    if by_heading:
        return by_heading
    if words == "grade" and cells and all(map(_LETTER_GRADE.fullmatch, cells)):
        return Kind.POSSIBLE
    if _MAY_NAME_THE_PRODUCT.search(words) and not targets.isdisjoint(cells):
        return Kind.POSSIBLE
    successes = sum(count for text, count in cells.items() if _MARKS_A_SUCCESS.fullmatch(text))
    if successes and 4 * successes >= row_count:
        return Kind.POSSIBLE
    return Kind.POSSIBLE if _is_yes_or_no(cells) and not _STEP_OR_PROPERTY.search(words) else None


def _is_purity_of_a_reagent(heading: str, rows: Sequence[Row], taken: Collection[int], targets: Set[str]) -> bool:
    """Whether a heading such as `BaCO3 purity` or `Ar purity` names an element, or a precursor of some row."""
    if "purity" not in heading_words(heading):
        return False
    names = {word for word in re.split(r"[\s_,]+", heading[:100]) if word[:1].isupper()} - targets
    cells = {cell_at(row, at) for row in rows for at in taken}
    written = {word for text in cells for word in re.split(r"[\s;+,]+", text)}
    return any(name in INDEX or name in written for name in names)


def _tells_of_a_failure(note: str, targets: Set[str]) -> bool:
    lacks_the_target = not targets.isdisjoint(_SAID_TO_BE_ABSENT.findall(note))
    return lacks_the_target or bool(_FAILURE_IN_A_NOTE.search(_DENIED.sub("", note)))


def _kind_of_share(heading: str, targets: Set[str]) -> Kind | None:
    """For a heading such as `wt% target`, `BaTiO3 (%)` or `spinel %`."""
    if not is_in_percent(heading):
        return None
    name = re.sub(r"(?i)(?:wt|mol|vol|mass)?[._ ]*(?:%|pct|percent)|\bof\b|phase", "", heading).strip(" _()[],")
    if name.casefold() == "target" or targets == {name}:
        return Kind.OUTCOME
    return Kind.POSSIBLE if name in targets or type_named(name) else None


def _is_yes_or_no(cells: Collection[str]) -> bool:
    """Whether a column holds both answers, and nothing else."""
    answers = set()
    for text in cells:
        if _NOT_MEASURED.fullmatch(text):
            continue
        if read_outcome(text) == UNCLEAR or (read_share(text) is not None and text not in ("0", "1")):
            return False
        answers.add(read_outcome(text))
    return {PURE, FAILED} <= answers


def _unscaled(heading: str, kind: Kind, cells: Collection[str]) -> set[str]:
    numbers = {text: float(found[1].replace(",", ".")) for text in cells if (found := _BARE_NUMBER.fullmatch(text))}
    highest = max(numbers.values(), default=0)
    if is_in_percent(heading):
        # Several numbers that all stay under 1% are as likely to be fractions. For impurities they are ordinary.
        looks_like_fractions = len(numbers) > 2 and highest <= 1 and kind is not Kind.IMPURITIES
        return {text for text, value in numbers.items() if value and looks_like_fractions}
    if highest <= 1:
        return set()
    if highest <= _HIGHEST_SCORE and all(value % 1 == 0 for value in numbers.values()):
        return set(numbers)
    return {text for text, value in numbers.items() if 0 < value <= 1}


def _are_known_phases(phases: Sequence[Phase]) -> bool:
    """As against a grade such as B, a code such as S12 or the name of a scan's file."""
    names = [phase.name for phase in phases]
    if any(re.search(r"\.(?!cif)[a-z]{2,5}$", name) for name in names):
        return False
    formulas = {name: named[1] for name in names if (named := formula_named(name))}
    types = [name for name in names if name not in formulas and type_named(name)]
    is_all_known = all(name in formulas or name in types for name in names)
    return is_all_known and (bool(types) or any(len(formula.amounts) > 1 for formula in formulas.values()))


def _as_impurities(phases: tuple[Phase, ...], recipe: Recipe) -> tuple[Phase, ...]:
    """With the target named beside them, if a host or a type among them could be taken for it."""
    if all(role is Role.OTHER for role in roles(phases, recipe.target)):
        return phases
    return (Phase(recipe.target.text), *phases)
