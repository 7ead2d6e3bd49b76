import numpy as np
import pytest
from playwright.sync_api import expect

from playground.data.preprocessing.images import as_handwriting
from playground.data.preprocessing.normalization import frame_for
from playground.data.splits import splits_of
from playground.exports.web import TFJS_URL, TFJS_VERSION, web_files
from playground.runs import pretrained
from tests.pictures import on_paper, written
from tests.support import FOR_EXPORT, assert_same_answers, npm_file, trained


@pytest.fixture(scope="module")
def tfjs(request):
    """The same file as the page asks for, from its npm package."""
    return npm_file(request.config.cache, f"@tensorflow/tfjs@{TFJS_VERSION}", "dist/tf.min.js")


@pytest.fixture
def opened(browser, tfjs, tmp_path):
    page = browser.new_page()
    page.route(
        TFJS_URL,
        lambda route: route.fulfill(
            body=tfjs,
            headers={"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"},
        ),
    )

    def open_from_a_file(model):
        (tmp_path / "index.html").write_bytes(web_files(model, "index.html")["index.html"])
        page.goto((tmp_path / "index.html").as_uri())
        page.wait_for_function("Boolean(window.model)")
        return page

    yield open_from_a_file
    page.close()


@pytest.mark.parametrize("name", [name for name in FOR_EXPORT if name != "blocks"])
def test_tensorflow_js_gives_the_same_answers(opened, worker, name):
    run = trained(FOR_EXPORT[name], worker)
    inputs = splits_of(run.experiment).test.inputs[:400].tolist()
    page, files = opened(run.model), web_files(run.model, "index.html")
    assert_same_answers(np.array(page.evaluate("predict", inputs)), run)
    from_files = """async ([json, weights, inputs]) => {
      const files = [new File([json], "model.json")];
      files.push(new File([new Uint8Array(weights)], "model.weights.bin"));
      const loaded = await tf.loadLayersModel(tf.io.browserFiles(files));
      return loaded.predict(tf.tensor(inputs)).arraySync();
    }"""
    answers = page.evaluate(
        from_files, [files["model.json"].decode(), list(files["model.weights.bin"]), inputs]
    )
    assert_same_answers(np.array(answers), run)


def test_the_pad_reads_a_drawing_and_prepares_it_as_python_does(opened):
    page = opened(pretrained.reader())
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + 70, box["y"] + 60)
    page.mouse.down()
    for x, y in (220, 60), (130, 250):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=5)
    page.mouse.up()
    expect(page.get_by_text("Prediction: 7")).to_be_visible()

    for digit, pen, side in ("2", 2, 28), ("4", 16, 28), ("5", 45, 28), ("7", 9, 8):
        ink = written(digit, pen=pen)
        theirs = page.evaluate(
            "([ink, frame]) => prepare(ink, frame)", [ink.tolist(), vars(frame_for(side))]
        )
        np.testing.assert_allclose(theirs, as_handwriting(on_paper(ink), side)[..., 0], atol=0.01)
