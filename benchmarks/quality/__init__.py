"""The quality suite: evoframe and its peers on the same folds."""
