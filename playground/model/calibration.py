"""Temperature scaling: one number that the output layer is divided by. No answer changes."""

import numpy as np

TEMPERATURES = np.geomspace(0.25, 4, 160)
MOST_SAMPLES = 5000


def fitted_temperature(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The one with which the confidence in each answer best foretells whether it is right."""
    odds = probabilities / probabilities.max(axis=1, keepdims=True)
    # As if one more answer were right and one more wrong: ten out of ten do not prove certainty.
    is_right = ((probabilities.argmax(axis=1) == labels) * len(labels) + 1) / (len(labels) + 2)

    def loss(temperature: float) -> float:
        confidence = 1 / (1e-9 + np.sum(odds ** np.float32(1 / temperature), axis=1, dtype=float))
        return -np.mean(is_right * np.log(confidence) + (1 - is_right) * np.log1p(-confidence))

    return round(float(min(TEMPERATURES, key=loss)), 3)
