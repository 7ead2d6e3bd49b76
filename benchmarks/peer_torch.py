"""Tuned PyTorch: channels-last, fused Adam, data in memory, pooling before the ReLU."""

import os
import time

import torch
from torch import nn

from playground.data.builtin.images import mnist
from playground.data.sizing import architecture_of
from playground.data.splits import splits_of

BENDS = {"relu": lambda: nn.ReLU(inplace=True), "sigmoid": nn.Sigmoid}


def tensors(samples):
    inputs = torch.from_numpy(samples.inputs.astype("float32"))
    inputs = (inputs - inputs[:2000].mean()) / inputs[:2000].std()
    # Permuting (n, height, width, channels) is exactly the channels-last layout.
    return inputs.permute(0, 3, 1, 2) if inputs.ndim == 4 else inputs, torch.from_numpy(
        samples.labels
    ).long()


def network(architecture):
    layers = []
    for stage in architecture.stages:
        layer, shape = stage.layer, stage.input_shape
        if layer.kind == "conv":
            layers.append(nn.Conv2d(shape[-1], layer.filters, layer.size, layer.stride))
        elif layer.kind == "pool":
            layers.insert(-1, nn.MaxPool2d(layer.size))
        elif layer.kind == "dropout":
            layers.append(nn.Dropout(layer.rate))
        else:
            layers += [nn.Flatten(), nn.Linear(stage.weight_shapes["kernel"][0], layer.units)]
        if stage.activation != "none":
            layers.append(BENDS[stage.activation]())
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def take_steps(
    model, optimizer, data, batches, bfloat16, loss=nn.functional.cross_entropy, schedule=None
):
    for rows in batches:
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            value = loss(model(data[0][rows]), data[1][rows])
        value.backward()
        optimizer.step()
        if schedule:
            schedule.step()


def squared_error(logits, labels):
    return nn.functional.mse_loss(
        logits.softmax(1), nn.functional.one_hot(labels, logits.shape[1]).float()
    )


def precisions():
    """Without the processor's support, bfloat16 is many times slower."""
    is_held_back = "ONEDNN_MAX_CPU_ISA" in os.environ
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported() and not is_held_back
    return (False, True) if has_bfloat16 else (False,)


def samples_per_second(experiment, steps):
    settings, data = experiment.training, tensors(splits_of(experiment).training[:])
    loss = squared_error if settings.loss == "mean_squared_error" else nn.functional.cross_entropy
    batches, speeds = torch.randint(len(data[1]), (steps, settings.batch_size)), []
    for bfloat16 in precisions():
        model = network(architecture_of(experiment))
        kind = torch.optim.SGD if settings.optimizer == "sgd" else torch.optim.Adam
        optimizer = kind(model.parameters(), settings.learning_rate, fused=True)
        take_steps(model, optimizer, data, batches[: steps // 4], bfloat16, loss)
        started = time.perf_counter()
        take_steps(model, optimizer, data, batches, bfloat16, loss)
        speeds.append(batches.numel() / (time.perf_counter() - started))
    return max(speeds)


def record_recipe(seed):
    """Seconds and test accuracy of the recipe that tuomaso/train_mnist_fast describes."""
    train, test = mnist()
    data, results = tensors(train + test), []
    for bfloat16 in precisions():
        torch.manual_seed(seed)
        started = time.perf_counter()
        model = nn.Sequential(
            *(nn.Conv2d(1, 24, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
            *(nn.Conv2d(24, 32, 3), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
            *(nn.Flatten(), nn.Linear(800, 256), nn.ReLU(inplace=True), nn.Linear(256, 10)),
        ).to(memory_format=torch.channels_last)
        batches = torch.randperm(len(train)).split(256)
        optimizer = torch.optim.Adam(model.parameters(), betas=(0.7, 0.9), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, 0.01, len(batches), cycle_momentum=False
        )
        take_steps(model, optimizer, data, batches, bfloat16, schedule=schedule)
        seconds = time.perf_counter() - started
        with torch.no_grad():
            right = model(data[0][len(train) :]).argmax(1) == data[1][len(train) :]
        results.append((seconds, right.float().mean().item()))
    return min(results)
