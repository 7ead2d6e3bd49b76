"""A worker process: it reads calls from standard input and answers them, until the input closes."""

import os
import pickle
import signal
import sys


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    _yield_processor(niceness=int(sys.argv[1]))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints goes to the log, and not between the answers

    from playground.workers import gpu, recycling, rpc  # slow, so after the lines above

    def send(message: object) -> None:
        pickle.dump(message, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    gpu.listeners.append(send)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        send((rpc.outcome_of(pickle.load(sys.stdin.buffer)), recycling.needs_recycling()))


def _yield_processor(niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(max(0, niceness - os.nice(0)))
    elif niceness >= 10:  # Windows has nothing between this and the usual priority
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


if __name__ == "__main__":
    serve()
    os._exit(0)  # TensorFlow takes a second to tidy up what the system is about to free
