"""The search for a small network. It holds no concrete strategy or operator.

Start at `model`, which calls the rest in this order:

    options, effort       what the user has set, and what suits the table
    recipe                both, settled once. It holds one of each of these:
        judges                who judges: the teacher, held-out rows or the training rows
            teacher               a large model, which labels made-up rows
            candidate_training    the rows that candidates train on, and for how long
        schedules             each generation's size: a ladder, or a fixed cap
        measures              what size is: connections, or the bytes of `byte_budget`
        budget                when to stop
    engine                the generations: ask a strategy for genomes, and tell it how they fared
        state, breeding       what the strategy sees, and the genetic operators that it calls
        start                 finished models, as the genomes to begin from
        constraints           how a genome is mended, if it breaks one
        cuts                  how a genome is brought down to a size
        evaluator             train the genomes, from the weights that `inheritance` supplies
        finalists, front      the winners, and the front of error against size
    final_fit             their last weights; a `blueprint` carries them there
"""

from evoframe.search.model import SearchModel

__all__ = ["SearchModel"]
