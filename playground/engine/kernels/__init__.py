"""Hand-written CPU kernels, for what TensorFlow does slowly."""
