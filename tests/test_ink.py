import io

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from playground.data.builtin.generated_digits import generated_digits
from playground.data.catalog import DATA_SETS
from playground.data.preprocessing.disturbance import Disturbance, farthest_shift
from playground.data.preprocessing.images import Steps, open_picture, prepare
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment.recipes import recipes
from playground.figures.predictions import boxed, label_of, verdict
from playground.runs import pretrained
from playground.workers import rpc
from tests.pictures import on_paper, saved, written
from tests.support import accuracy, trained

MNIST = DATA_SETS["mnist"]
INK = written("2")
Y, X = np.indices(INK.shape)


def inputs(file, source=MNIST, **steps):
    return np.array([each.pixels for each in prepare(open_picture(file), source, Steps(**steps))])


@pytest.fixture
def read(worker):
    def ask(file, model=None, **steps):
        model = model or pretrained.reader()
        found = inputs(file, model.data_set, **steps)
        return label_of(worker.submit(rpc.predict, model, found).result(), MNIST.task)

    return ask


def transparent(colour):
    image = on_paper(INK, colour, colour)
    image.putalpha(Image.fromarray((INK * 255).astype(np.uint8)))
    return image


def turned_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(on_paper(INK).transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


def as_heic(image):
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file)
    return io.BytesIO(file.getvalue())


def ruled(colour, slope=0.0, squared=False):
    lines = (Y + slope * X) % 47 < 2
    if squared:
        lines |= (X - slope * Y) % 47 < 2
    return on_paper(INK, (20, 20, 90), np.where(lines[..., None], colour, (245, 243, 235)), grain=3)


def on_a_table():
    is_sheet = (np.minimum(X, Y) > 18) & (np.maximum(X, Y) < 275)
    return on_paper(INK, paper=np.where(is_sheet[..., None], 235, (90, 60, 40)), grain=3)


FORMS = {
    "small, in a corner": lambda: saved(on_paper(written("2", height=40, at=(250, 4), pen=3))),
    "large": lambda: saved(on_paper(written("2", (4000, 3000), 900, (2500, 300), 30)), "JPEG"),
    "hairline": lambda: saved(on_paper(written("2", pen=1))),
    "marker": lambda: saved(on_paper(written("2", pen=28))),
    "cropped tight": lambda: saved(on_paper(INK[56:215, 69:165])),
    "yellow ink": lambda: saved(on_paper(INK, (250, 220, 0))),
    "red on green": lambda: saved(on_paper(INK, (200, 40, 40), (40, 120, 40))),
    "pencil": lambda: saved(on_paper(INK, (165, 165, 170), (225, 225, 220), grain=3)),
    "white on black": lambda: saved(on_paper(INK, (255, 255, 255), (0, 0, 0))),
    "chalk": lambda: saved(on_paper(INK, (230, 230, 220), (30, 70, 50), 0.6 + X / 750, 4)),
    "black on nothing": lambda: saved(transparent((0, 0, 0))),
    "white on nothing": lambda: saved(transparent((255, 255, 255))),
    "16 bits": lambda: saved(Image.fromarray((60_000 - INK * 50_000).astype(np.uint16))),
    "palette": lambda: saved(on_paper(INK, (0, 0, 200)).quantize(4), "GIF"),
    "one bit": lambda: saved(on_paper(INK).convert("1"), "BMP"),
    "CMYK": lambda: saved(on_paper(INK).convert("CMYK"), "JPEG"),
    "HEIC": lambda: as_heic(on_paper(INK)),
    "EXIF": turned_by_exif,
    "fading light": lambda: saved(on_paper(INK, light=0.3 + X / 450, grain=3), "JPEG"),
    "hard shadow": lambda: saved(
        on_paper(INK, (60, 60, 60), light=1 - 0.55 * (X + Y / 3 > 160), grain=2)
    ),
    "small shadow": lambda: saved(on_paper(INK, light=1 - 0.4 * (np.hypot(X - 170, Y - 150) < 42))),
    "ruled": lambda: saved(ruled((150, 180, 220))),
    "ruled dark and askew": lambda: saved(ruled((40, 40, 60), slope=0.05)),
    "squared": lambda: saved(ruled((120, 140, 170), slope=0.03, squared=True), "JPEG"),
    "on a table": lambda: saved(on_a_table()),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_digit_comes_out_however_it_went_in(form, read):
    found, clean = inputs(FORMS[form]()), inputs(saved(on_paper(INK)))
    assert len(found) == 1
    blurred = [ndimage.gaussian_filter(each[0, ..., 0], 1).ravel() for each in (found, clean)]
    assert np.corrcoef(*blurred)[0, 1] > 0.85
    assert read(FORMS[form]()) == "2"


def test_a_digit_is_framed_as_mnist_was():
    digit = inputs(saved(on_paper(INK)))[0, ..., 0]
    assert np.count_nonzero(digit.any(axis=1)) == 20
    np.testing.assert_allclose(ndimage.center_of_mass(digit), 14, atol=0.5)


def test_the_bar_of_a_tightly_cropped_seven_is_not_taken_for_a_ruled_line(read):
    assert read(saved(on_paper(written("7", (96, 156), at=(3, 3), pen=6)))) == "7"


@given(st.text("12457", min_size=1, max_size=6), st.integers(40, 90), st.integers(2, 6))
@settings(max_examples=25)
def test_digits_are_counted_right_though_some_are_in_pieces(text, height, pen):
    page = on_paper(written(text, (700, 200), height, (30, 40), pen))
    assert len(inputs(saved(page))) == len(text)


def test_numbers_are_read_in_order_line_by_line(read):
    lines = written("4517", (600, 400), 90, (60, 40), 6) + written(
        "72", (600, 400), 90, (20, 220), 6
    )
    assert read(saved(on_paper(lines))) == "451772"


def test_a_speck_is_not_a_digit(read):
    assert read(saved(on_paper(INK + (np.hypot(X - 270, Y - 270) < 4)))) == "2"


@pytest.mark.parametrize(
    "page",
    [
        on_paper(INK * 0),
        on_paper(INK * 0, light=0.5 + X / 700, grain=3),
        Image.new("RGBA", (9, 9)),
        Image.new("L", (1, 1)),
    ],
)
def test_a_blank_page_has_no_digits(page):
    assert len(inputs(saved(page))) == 0


@given(
    st.integers(1, 60), st.integers(1, 60), st.sampled_from(["L", "RGB", "RGBA"]), st.floats(0, 1)
)
@settings(max_examples=150)
def test_any_picture_gives_valid_inputs_or_a_message(width, height, mode, share):
    rng = np.random.default_rng(width)
    noise = rng.integers(256, size=(height, width, 4), dtype=np.uint8) * (
        rng.random((height, width, 1)) < share
    )
    try:
        found = inputs(saved(Image.fromarray(noise).convert(mode)))
    except PlaygroundError as error:
        assert "separate marks" in str(error)
    else:
        assert ((found >= 0) & (found <= 255)).all()


def test_without_the_preparation_the_network_fails(read):
    page = on_paper(written("2", height=50, at=(230, 10), pen=3))
    assert read(saved(page)) == "2"
    assert read(saved(page), crop=False) != "2"


def test_a_model_of_tiny_digits_reads_drawings_too(worker, read):
    model = trained(recipes()["digits-cnn"].experiment, worker).model
    assert read(saved(on_paper(written("257", (700, 260)))), model) == "257"


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (io.BytesIO(b"hello"), "not a picture"),
        (io.BytesIO(saved(on_paper(INK)).read(200)), "damaged"),
        (saved(Image.new("1", (11_000, 11_000))), "megapixels"),
    ],
)
def test_a_bad_picture_says_why(file, message):
    with pytest.raises(PlaygroundError, match=message):
        open_picture(file)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_keep_their_brightness(format):
    greys = [Image.fromarray(np.full((9, 9), value, np.uint16)) for value in (200, 6000, 60_000)]
    opened = [open_picture(saved(grey, format)) for grey in greys]
    assert [picture.getpixel((4, 4))[0] for picture in opened] == [1, 23, 233]


@pytest.mark.parametrize("shape", [(2, 128, 1), (128, 2, 3), (2, 2, 1)])
def test_the_thinnest_images_can_be_disturbed(shape):
    pixels, reach = np.full(shape, 200, np.uint8), farthest_shift(shape)
    shifted = Disturbance(right=reach, down=reach).apply(pixels, 255)
    assert (shifted[0, 0, 0], shifted[-1, -1, 0]) == (0, 200)
    assert Disturbance(-reach, reach, 45, 0.5).apply(pixels, 255).shape == shape


def test_drawing_the_boxes_leaves_the_photo_alone():
    photo = on_paper(written("2", (900, 700)))
    arguments = photo, prepare(photo, MNIST), np.eye(10)[[2]], MNIST.classes
    assert boxed(*arguments) == boxed(*arguments) and photo.size == (900, 700)


def test_doubt_names_the_runner_up():
    assert "could be 9 (40%)" in verdict(
        np.array([[0, 0, 0, 0, 0.55, 0, 0, 0.05, 0, 0.4]]), MNIST.task
    )
    assert "Not sure" not in verdict(np.eye(10)[[4]], MNIST.task)


def test_the_shipped_reader_is_small_accurate_and_from_its_recipe(worker):
    reader = pretrained.reader()
    assert reader.experiment == recipes()["reader"].experiment
    assert pretrained.FILE.stat().st_size < 2_000_000
    for samples, least in (
        (splits_of(reader.experiment).test, 0.993),
        (generated_digits(500, 28, 255, 7), 0.98),
    ):
        assert (
            accuracy(samples, worker.submit(rpc.predict, reader, samples.inputs).result()) >= least
        )
