"""The search for a small network. It holds no concrete strategy or operator.

Start at `model`, which calls the rest in this order:

    options, effort       what the user has set, and what suits the table
    teacher               a large model, which labels made-up rows
    candidate_training    the rows that candidates train on and are judged by, and for how long they train
    generations           ask a strategy for genomes, and tell it how they fared
        breeding              the genetic operators
        ladder, cuts          each generation's size, and how a genome is brought down to it
        evaluator             train the genomes, from the weights that `inheritance` supplies
        budget                when to stop
    finalists, front      the winners, and the front of error against size
    byte_budget           under `max_bytes`: a genome's size, and the finalists in integers
    final_fit             their last weights; a `blueprint` carries them there
"""

from evoframe.search.model import SearchModel

__all__ = ["SearchModel"]
