"""A small network as equations in the table's own terms. `equations` finds them, and a `notation` spells them."""

from evoframe.formulas.equations import formula_of
from evoframe.formulas.notations import Latex, Text

__all__ = ["Latex", "Text", "formula_of"]
