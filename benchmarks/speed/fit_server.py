"""Fit each table that arrives pickled on standard input, and print the CPU seconds. It runs on any release."""

import pickle
import sys
import time
import warnings

from threadpoolctl import threadpool_limits

from evoframe import EvolvedClassifier, EvolvedRegressor

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    while sys.stdin.buffer.peek():
        inputs, target, classify = pickle.load(sys.stdin.buffer)
        with threadpool_limits(1):
            started = time.process_time()
            (EvolvedClassifier if classify else EvolvedRegressor)(random_state=0).fit(inputs, target)
        print(time.process_time() - started, flush=True)
