"""Train each classic recipe with seeds 0, 1 and 2, and hold it against its target.

python -m benchmarks.recipes [RECIPE...]
"""

import sys
from statistics import median

from benchmarks.common import header, playground, row
from benchmarks.targets import TARGETS


def main(names):
    header("Recipe", "Target", "Median", "Seeds 0, 1, 2", "Seconds", "Reached")
    reached = []
    for name in names:
        results = [playground("train", name, "--seed", seed) for seed in range(3)]
        accuracies = [result["test_accuracy"] for result in results]
        reached.append(median(accuracies) >= TARGETS[name])
        row(
            f"`{name}`",
            f"{TARGETS[name]:.2%}",
            f"{median(accuracies):.2%}",
            ", ".join(f"{accuracy * 100:.2f}" for accuracy in accuracies),
            f"{median(result['train_seconds'] for result in results):.1f}",
            "yes" if reached[-1] else "**no**",
        )
    return all(reached)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or TARGETS))
