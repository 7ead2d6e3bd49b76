"""Recipes as they are here, and as they are in another checkout, trained by turns.

python -m benchmarks.against CHECKOUT SEEDS RECIPE...
"""

import sys
from statistics import median

from benchmarks.common import header, playground, row


def main(checkout, seeds, *names):
    header("Recipe", "Seconds", "Accuracy", "Seconds there", "Accuracy there", "Faster by")
    for name in names:
        pairs = [
            [playground("train", name, "--seed", seed, checkout=each) for each in (None, checkout)]
            for seed in range(int(seeds))
        ]
        cells = []
        for results in zip(*pairs, strict=True):
            cells.append(f"{median(each['train_seconds'] for each in results):.1f}")
            cells.append(", ".join(f"{each['test_accuracy'] * 100:.2f}" for each in results))
        ratio = median(there["train_seconds"] / here["train_seconds"] for here, there in pairs)
        row(f"`{name}`", *cells, f"{ratio:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
