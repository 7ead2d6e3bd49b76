"""The only code that imports Keras. It runs in worker processes.

Other code uses `tasks` to call it, `records` for its answers and `reading` for saved models.
`remote` receives calls on a cluster. Those four do not import Keras.
"""
