"""The Draw page's pictures."""

from markupsafe import Markup

from playground.data.dataset import DataSet
from playground.errors import PlaygroundError
from playground.experiment.task import Task
from playground.figures import pictures, predictions
from playground.figures.backbone import inner_maps
from playground.figures.explanations import evidence
from playground.figures.overview import path_through
from playground.locale import Message, _
from playground.model.model import Model
from playground.runs.run import Run
from playground.ui.state.options import DrawView
from playground.ui.state.picture import Picture, Reading, read
from playground.ui.state.user_state import UserState
from playground.ui.views.draw import attack
from playground.ui.widgets.components import html
from playground.ui.widgets.live import Panels
from playground.workers import rpc

STEPS = {
    "ink": (
        Message("Find the ink"),
        Message("Light ink on black, without the paper, its lines or its shadows."),
    ),
    "crop": (
        Message("Cut out the digit"),
        Message("So that its size and place on the page do not matter."),
    ),
    "pen": (
        Message("Even out the pen"),
        Message("Thicken or thin the strokes to those that the network knows."),
    ),
    "centre": (
        Message("Centre by mass"),
        Message("Put the middle of the ink in the middle of the image."),
    ),
}


def panels(
    state: UserState, run: Run, picture: Picture | None, others: list[Run], view: DrawView
) -> Panels:
    model = run.latest()
    nothing: Panels = {"others": "", "view": ""}
    if picture is None:
        return nothing | {"answer": _invitation(model.data_set)}
    try:
        reading = read(state, model, picture)
    except PlaygroundError as error:
        return nothing | {"answer": pictures.hint(error.message)}
    return {
        "answer": _answer(reading, model.task),
        "others": _second_opinions(state, [run, *others], picture) if others else "",
        "view": _view(state, view, model, reading),
    }


def _invitation(source: DataSet) -> str:
    if source.has_digits:
        return _("Draw a digit, or several. The answer comes when you lift the pen.")
    if source.kind == "ink":
        return _("Draw one of its classes. The answer comes when you lift the pen.")
    return _("Choose a picture.")


def _answer(reading: Reading, task: Task) -> Markup:
    found, probabilities, picture = reading.detections, reading.probabilities, reading.picture
    answer = predictions.verdict(probabilities, task)
    if task.classes and (len(found) > 1 or picture.file_name):
        answer += predictions.boxed(picture.image, found, probabilities, task.classes)
    if len(found) > 1:
        place = {"number": reading.focus + 1, "count": len(found)}
        answer += pictures.heading(
            _("Digit {number} of {count}. Click a box for another.", **place)
        )
    return answer + predictions.details(probabilities[reading.focus], task)


def _second_opinions(state: UserState, runs: list[Run], picture: Picture) -> Markup:
    rows = []
    for run in runs:
        try:
            probabilities = read(state, run.latest(), picture).probabilities
        except PlaygroundError:
            rows.append((run.title, _("cannot read it"), ""))
            continue
        label = predictions.label_of(probabilities, run.task)
        confidence = f"{probabilities.max(axis=1).min():.0%}" if run.task.classes else "–"
        rows.append((run.title, label, confidence))
    return pictures.table((_("Run"), _("Prediction"), _("Confidence")), rows)


def _view(state: UserState, view: DrawView, model: Model, reading: Reading) -> Markup:
    digit = reading.detections[reading.focus]
    if view is DrawView.DISTURB and attack.is_on(state, model):
        return attack.figure(state, model, digit.pixels)
    if view is DrawView.WHY:
        label = int(reading.probabilities[reading.focus].argmax())
        explanation = state.account.workers.call(rpc.explain, model, digit.pixels, label)
        title = pictures.heading(_("Evidence for {name}", name=model.task.outputs[label]))
        return title + evidence(model, digit.pixels, explanation)
    if view is DrawView.LAYERS and model.architecture.pretrained:
        return inner_maps(state.account.workers.call(rpc.backbone_maps, model, digit.pixels))
    if view is DrawView.LAYERS:
        outputs = state.account.workers.call(rpc.activations, model, digit.pixels[None])
        return path_through(model, outputs)
    image = pictures.raw(digit.pixels, model.data_set.brightest)
    size = {"width": image.width, "height": image.height}
    seen = pictures.heading(_("What the network sees: {width}×{height} pixels", **size))
    seen += pictures.gallery([image], [_("Click to look inside")], 168, picks=[reading.focus])
    if view is not DrawView.STEPS:
        return seen
    stages = zip(digit.stages, STEPS.values(), strict=True)
    return (
        html.captioned((predictions.stage(ink, name), name) for ink, (name, why) in stages) + seen
    )
