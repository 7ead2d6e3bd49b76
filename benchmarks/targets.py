"""The test accuracy that each recipe must reach, as the median of seeds 0, 1 and 2."""

TARGETS = {
    "small-cnn": 0.992,
    "quick-cnn": 0.990,
    "softmax": 0.923,
    "mlp-100": 0.972,
    "mlp-32-32": 0.965,
    "lenet": 0.9898,
    "lenet-tanh": 0.989,
    "tumour": 0.915,
    "digits-mlp": 0.965,
    "digits-cnn": 0.970,
    "accurate-cnn": 0.996,
}
