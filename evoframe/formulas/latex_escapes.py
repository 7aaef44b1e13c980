"""Users' text in LaTeX."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"


def _greek(name: str) -> str:
    case = "SMALL" if name.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "#$%&_{}"}
    | {letter: "{" + letter + "}" for letter in "[]*"}  # at the start of a row they would belong to the `\\` before
    | {_greek(name): rf"$\{name}$" for name in f"{_GREEK} {_CAPITALS}".split()}  # pdfLaTeX lacks them in text
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
    }
)


def latex_text(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return re.sub(r"([-,])(?=\1)", r"\1{}", printable.translate(_LATEX))  # doubled, they would be ligatures
