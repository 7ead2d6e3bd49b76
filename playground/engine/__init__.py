"""The only code that imports Keras. It runs in worker processes, called through workers/rpc.py."""
