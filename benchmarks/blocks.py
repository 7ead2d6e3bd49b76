"""The recipes with blocks, against tuned PyTorch: python -m benchmarks.blocks

It needs the extra `benchmark`. Both sides use Adam, and no augmentation.
"""

import time
from statistics import median

import numpy as np

from benchmarks.common import header, row
from benchmarks.peers import ours, peer, summary
from playground.data.builtin.images import mnist
from playground.experiment import Augmentation
from playground.experiment.recipes import recipes
from playground.workers import threads
from playground.workers.process_executor import ProcessExecutor

STEPS = {"resnet": 60, "transformer": 200, "autoencoder": 800}


def in_torch(name):
    import torch
    from torch import nn

    class Skip(nn.Sequential):
        def forward(self, x):
            return x + super().forward(x)

    class SelfAttention(nn.MultiheadAttention):
        def forward(self, x):
            return super().forward(x, x, x, need_weights=False)[0]

    class Patches(nn.Conv2d):
        places = torch.randn(16, 48)

        def forward(self, x):
            return super().forward(x).flatten(2).transpose(1, 2) + self.places

    def conv(given, width, *pool):
        first = nn.Conv2d(given, width, 3, padding=1)
        return [first, *pool, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]

    if name == "resnet":
        layers = []
        for given, width in (1, 32), (32, 64):
            layers += conv(given, width, nn.MaxPool2d(2))
            layers.append(Skip(*conv(width, width), *conv(width, width)))
        return nn.Sequential(*layers, nn.MaxPool2d(2), nn.Flatten(), nn.Linear(576, 10))
    if name == "transformer":
        layers = [Patches(1, 48, 7, 7)]
        for _ in range(2):
            layers.append(Skip(nn.LayerNorm(48), SelfAttention(48, 4, batch_first=True)))
            layers.append(Skip(nn.LayerNorm(48), nn.Linear(48, 96), nn.ReLU(), nn.Linear(96, 48)))
        return nn.Sequential(*layers, nn.LayerNorm(48), nn.Flatten(), nn.Linear(768, 10))
    layers, given = [nn.Flatten()], 784
    for layer in recipes()[name].experiment.layers:
        activation = {"relu": nn.ReLU, "gelu": nn.GELU, "none": nn.Identity}[layer.activation]
        layers += nn.Linear(given, given := layer.units), activation()
    return nn.Sequential(*layers, nn.Linear(given, 784), nn.Sigmoid())


def samples_per_second(name, batch_size):
    import torch

    from benchmarks.peer_torch import precisions, take_steps, tensors

    data, loss = tensors(mnist()[0]), torch.nn.functional.cross_entropy
    if name == "autoencoder":
        data = data[0], torch.from_numpy(mnist()[0].inputs.reshape(-1, 784) / np.float32(255))
        loss = torch.nn.functional.mse_loss
    batches, speeds = torch.randint(60_000, (STEPS[name], batch_size)), []
    for bfloat16 in precisions():
        model = in_torch(name).to(memory_format=torch.channels_last)
        optimizer = torch.optim.Adam(model.parameters(), fused=True)
        take_steps(model, optimizer, data, batches[:15], bfloat16, loss)
        started = time.perf_counter()
        take_steps(model, optimizer, data, batches, bfloat16, loss)
        speeds.append(batches.numel() / (time.perf_counter() - started))
    return max(speeds)


if __name__ == "__main__":
    header("Recipe", "Samples a second", "Against PyTorch")
    with (
        ProcessExecutor("ours", 0, threads.environment()) as mine,
        ProcessExecutor("peer") as other,
    ):
        for name, steps in STEPS.items():
            experiment = recipes()[name].experiment.with_settings("training", optimizer="adam")
            job = name, experiment.training.batch_size
            plain = experiment.changed(augmentation=Augmentation())
            speeds = np.array(
                [
                    (ours(mine, plain, steps), peer(other, "blocks:samples_per_second", *job))
                    for _ in range(3)
                ]
            ).T
            row(f"`{name}`", f"{median(speeds[0]):,.0f}", summary(speeds[0] / speeds[1], ".2f"))
