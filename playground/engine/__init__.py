"""The only code that imports Keras. It runs in worker processes.

Other code uses `tasks` to call it and `records` to read its answers. Neither imports Keras.
"""
