"""The part of an exported script that builds the network."""

from typing import NamedTuple

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.experiment import Architecture, Experiment, Stage
from playground.experiment.architecture import INPUT
from playground.experiment.blocks import Positions
from playground.locale import in_english

SCALING = 'layers.Rescaling(data["input_scale"].tolist(), data["input_offset"].tolist())'


class Call(NamedTuple):
    code: str
    comment: str = ""
    stage: Stage | None = None


def model_text(experiment: Experiment, has_encoder: bool, output: str) -> str:
    architecture, noise = architecture_of(experiment), experiment.augmentation.input_noise
    calls = [Call("encode")] * has_encoder + [Call(SCALING, "as learned from the training split")]
    calls += (Call(f"layers.{each}") for each in _augmentation(experiment))
    calls += [Call(f"layers.GaussianNoise({noise})")] * bool(
        noise and len(architecture.scaled_shape) == 3
    )
    for stage in (each for each in architecture.stages if not each.layer.comes_first):
        calls += _calls(stage, output)
    if shape := architecture.task.picture_shape:
        calls.append(Call(f"layers.Reshape({shape})"))
    shape = architecture.scaled_shape if architecture.backbone else architecture.sample_shape
    if architecture.is_chain:
        lines = (
            f"    {call.code},{_comment(call)}\n"
            for call in [Call(f"keras.Input({shape})"), *calls]
        )
        return f"model = keras.Sequential([\n{''.join(lines)}])\n"
    body = _with_branches(architecture, calls)
    return f"x = inputs = keras.Input({shape})\n{body}model = keras.Model(inputs, x)\n"


def _with_branches(architecture: Architecture, calls: list[Call]) -> str:
    """An output that is read further on gets a variable of its own."""
    lines, previous = [], None
    names = {INPUT: "scaled"} | {s.name: s.name for s in architecture.stages if s.is_tapped}
    names |= {s.name: "scaled" for s in architecture.stages if s.layer.comes_first}
    last = {call.stage and call.stage.name: n for n, call in enumerate(calls) if call.stage}
    last[INPUT] = next(n for n, call in enumerate(calls) if call.stage) - 1
    kept = {last[name]: variable for name, variable in names.items() if name in last}
    for number, call in enumerate(calls):
        reads = call.stage.reads if call.stage and call.stage is not previous else ("",)
        given, previous = ", ".join(names.get(each, "x") for each in reads), call.stage
        if call.code.startswith("attend("):
            code = call.code.replace("(", f"({given}, ")
        else:
            code = f"{call.code}([{given}])" if reads[1:] else f"{call.code}({given})"
        lines.append(
            f"x = {f'{kept[number]} = ' if number in kept else ''}{code}{_comment(call)}\n"
        )
    return "".join(lines)


def _calls(stage: Stage, output: str) -> list[Call]:
    calls: list[Call] = []
    owner = "output" if stage.name == "output" else f"layer {stage.index + 1}"
    for kind, arguments in stage.in_keras().values():
        words = [f"{key}={value!r}".replace("'", '"') for key, value in arguments.items()]
        if kind == "Activation" and "kernel" in stage.weight_shapes:
            calls[-1] = calls[-1]._replace(
                code=calls[-1].code.replace("**weights", f"{words[0]}, **weights")
            )
            continue
        if isinstance(stage.layer, Positions):
            words[1] = f"offset=positions{stage.input_shape}"
        if kind in ("Conv2D", "Dense"):
            words += [output] * (stage.name == "output") + ["**weights"]
        code = (
            f"attend({words[0]}, ops=keras.ops)"
            if kind == "attend"
            else f"layers.{kind}({', '.join(words)})"
        )
        gives = (
            "in one row"
            if kind == "Flatten"
            else in_english(stage.label) or f"gives {stage.output_shape}"
        )
        calls.append(Call(code, f"{owner}: {gives}", stage))
    return calls


def _comment(call: Call) -> str:
    return f"  # {call.comment}" if call.comment else ""


def _augmentation(experiment: Experiment) -> list[str]:
    warp, edge = experiment.augmentation, 'fill_mode="nearest"'
    if not data_set(experiment.data).is_image:
        return []
    lines = (
        (warp.flip, 'RandomFlip("horizontal")'),
        (warp.rotation, f"RandomRotation({warp.rotation} / 360, {edge})"),
        (warp.shear, f"RandomShear({warp.shear}, {edge})"),
        (warp.zoom, f"RandomZoom({warp.zoom}, {warp.zoom}, {edge})"),
        (warp.shift, f"RandomTranslation({warp.shift}, {warp.shift}, {edge})"),
    )
    return [line for amount, line in lines if amount]
