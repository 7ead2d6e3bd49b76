"""A worker process: it reads calls from standard input and answers them, until the input closes."""

import os
import pickle
import signal
import sys

from playground.workers import recycling, rpc


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    if hasattr(os, "nice"):
        os.nice(max(0, int(sys.argv[1]) - os.nice(0)))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints goes to the log, and not between the answers

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        answer = rpc.outcome_of(pickle.load(sys.stdin.buffer))
        pickle.dump((answer, recycling.needs_recycling()), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    serve()
    os._exit(0)  # TensorFlow takes a second to tidy up what the system is about to free
