"""The search for a small network. It holds no concrete strategy or operator.

Start at `model`, which calls the rest in this order:

    options, budget     what the user has set, and the effort that suits the table
    teacher, examples   what candidates train on and are judged by
    loop                ask a strategy for genomes, and tell it how they fared
        breeding            the genetic operators
        ladder, cuts        each generation's size, and how a genome is brought down to it
        evaluator           train them, from the weights that `inheritance` supplies
    finalists, front    the winners, and the front of error against size
    device              under `max_bytes`: a genome's size, and the finalists in integers
    final_fit           their last weights; a `blueprint` carries them there
"""

from evoframe.search.model import SearchModel

__all__ = ["SearchModel"]
