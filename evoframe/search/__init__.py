"""The search for a small network. It holds no concrete strategy or operator.

Read `model` first: it is the whole search on a page. It reads `options`, has `teacher` and `examples` make what
candidates learn from, runs the `loop`, and has `front` choose what `final_fit` returns. In the loop, a strategy proposes
genomes by `breeding`, `cutting` brings them to the size that the `ladder` gives, and the `evaluator` trains them within
the `budget`, from the weights that `inheritance` supplies.
"""

from evoframe.search.model import SearchModel

__all__ = ["SearchModel"]
