"""A table as LaTeX that pdflatex sets within the text's width, over as many pages as it needs."""

import unicodedata
from collections.abc import Sequence

from .blocks import Table
from .cells import with_minus_signs

_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "·": r"$\cdot$"}
_ESCAPES |= {"–": "--", "—": "---", "′": "$'$", "Δ": r"$\Delta$", "×": r"$\times$", "…": r"\dots{}"}
_ESCAPES |= {"≤": r"$\leq$", "≥": r"$\geq$", "±": r"$\pm$", "κ": r"$\kappa$", "ß": r"\ss{}", "ø": r"\o{}"}
_ESCAPES |= {"“": "``", "”": "''", "‘": "`", "’": "'", '"': "''"}
_ESCAPES |= {character: "\\" + character for character in "&%$#_{}"}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))

# In points: the text width of LaTeX's own article class, the narrowest in common use, and the gap at each
# side of a cell. Then each size of type, with a generous width for one character.
_LINE, _GAP = 345, 3
_SIZES = {"small": 5.1, "footnotesize": 4.7, "scriptsize": 4.4, "tiny": 3.8}
_LONGEST_WORD = 16


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isascii():
        return character if character.isprintable() else " "
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    return base


def _settable(text: str) -> str:
    """pdflatex has no glyph for most scripts, so those characters are given by their code."""
    return "".join(c if _character(c).isascii() else f"U+{ord(c):04X} " for c in text).strip()


def _escaped(text: str) -> str:
    """A long word, such as a model's name, may break anywhere."""
    words = with_minus_signs(_settable(text)).split(" ")
    return " ".join(
        (r"\allowbreak{}" if len(w) > _LONGEST_WORD else "").join(map(_character, w)) for w in words
    )


def _layout(table: Table) -> tuple[str, list[float] | None]:
    """The largest type in which each column's longest word fits, and the columns' shares if they wrap."""
    header = [column.name for column in table.columns]
    texts = [[_settable(cell) for cell in column] for column in zip(header, *table.shown, strict=True)]
    whole = [max(map(len, column)) + 1 for column in texts]
    least = [min(_LONGEST_WORD, max(map(len, " ".join(column).split(" ")))) + 1 for column in texts]
    room = {size: (_LINE - 2 * _GAP * len(header)) / width for size, width in _SIZES.items()}
    for size in ("small", "footnotesize"):
        if sum(whole) <= room[size]:
            return size, None
    size = next((size for size in room if size != "small" and sum(least) <= room[size]), "tiny")
    # Headings wrap first: room goes to the columns whose cells need it.
    wanted = [max(low, *map(len, column[1:])) + 1 for low, column in zip(least, texts, strict=True)]
    spare = max(0, room[size] - sum(least)) / (sum(wanted) - sum(least))
    widths = [low + spare * (high - low) for low, high in zip(least, wanted, strict=True)]
    return size, [width / sum(widths) for width in widths]


def as_latex(table: Table) -> str:
    size, shares = _layout(table)
    sides = ["r" if column.spec else "l" for column in table.columns]
    if shares:
        line = rf"\dimexpr\linewidth-{2 * _GAP * len(sides)}pt\relax"
        sides = [
            rf">{{\ragged{'left' if side == 'r' else 'right'}\arraybackslash}}p{{{share - 5e-4:.3f}{line}}}"
            for side, share in zip(sides, shares, strict=True)
        ]

    def row(cells: Sequence[str], mark: str = "") -> str:
        first, *rest = map(_escaped, cells)
        # The braces stop a leading [ or * from joining the \\ before it.
        return "{}" + " & ".join([first + mark, *rest]) + r" \\"

    header = [r"\toprule", row([column.name for column in table.columns]), r"\midrule"]
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}",
        rf"\begingroup\{size}\setlength{{\tabcolsep}}{{{_GAP}pt}}\setlength{{\LTcapwidth}}{{\linewidth}}",
        rf"\begin{{longtable}}{{{''.join(sides)}}}",
        rf"\caption{{{_escaped(table.caption)}}} \\",
        *header,
        r"\endfirsthead",
        *header,
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *(row(cells, "*" * (index in table.marked)) for index, cells in enumerate(table.shown)),
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"
