import numpy as np
import pytest
from matplotlib.path import Path
from PIL import Image, ImageDraw, ImageOps
from plane_shapes import bean, gap, lobed
from scipy import ndimage

from auricle.core import InputError, Outline
from auricle.io import outlines_images
from auricle.io.outlines import read_each_outline, read_outlines

WIDTH, HEIGHT = 160, 120
TRUTH = Outline(bean().points * 40 + [80, 60])


def mask_of(outline):
    rows, columns = np.indices((HEIGHT, WIDTH)).reshape(2, -1) + 0.5
    return Path(outline.points).contains_points(np.column_stack([columns, HEIGHT - rows])).reshape(HEIGHT, WIDTH)


MASK = mask_of(TRUTH)


def painted(shape, background, mask=MASK, dtype=np.uint8):
    return Image.fromarray(np.array([background, shape], dtype)[mask.astype(int)])


def drawn_on(method, *arguments, image=None, **options):
    image = image or painted(0, 255)
    getattr(ImageDraw.Draw(image), method)(*arguments, **options)
    return image


def with_margin(image, colour, width=40):
    return ImageOps.expand(image, width, colour)


def noisy():
    return Image.fromarray(np.random.default_rng(0).normal(np.where(MASK, 60, 200), 12).clip(0, 255).astype(np.uint8))


def reading(tmp_path, image, name="shape.png", **options):
    image.save(tmp_path / name, **options)
    return read_each_outline(tmp_path / name)["shape"]


@pytest.mark.parametrize(
    ("suffix", "image"),
    [
        ("png", painted(0, 255)),
        ("PNG", painted(255, 0)),
        ("png", painted(1, 0)),
        ("tif", painted(40_000, 900, dtype=np.uint16)),
        ("tif", painted(1, 0, dtype=np.float32)),
        ("webp", painted(0, 255)),
        ("bmp", Image.fromarray(MASK)),
        ("png", painted([0, 0, 0, 255], [0, 0, 0, 0])),
        ("png", painted([0, 0, 0, 255], [255, 255, 255, 255])),
        ("png", painted([255, 0, 0], [0, 130, 0])),  # equally bright
        ("gif", painted([0, 90, 0], [255, 255, 255])),
        ("jpg", painted([0, 90, 0], [255, 255, 255]).convert("CMYK")),
        ("jpg", noisy()),
        ("png", drawn_on("ellipse", (70, 50, 90, 70), fill=255)),  # a hole
        ("png", drawn_on("rectangle", (0, 0, 3, 3), fill=0)),  # a speck in the corner
        ("png", painted(0, 255, MASK & ~ndimage.binary_erosion(MASK))),  # a line drawing
        ("png", drawn_on("rectangle", (4, 112, 34, 115), fill=0, image=painted(215, 255))),  # paler than a scale bar
    ],
)
def test_a_silhouette_is_traced_within_a_pixel_and_keeps_its_hand(tmp_path, suffix, image):
    found = reading(tmp_path, image, f"shape.{suffix}")
    assert not found.fault and not found.doubts
    assert gap(found.outline, TRUTH) < 0.6


def test_a_pale_sheet_under_a_shape_is_not_taken_for_it(tmp_path):
    found = reading(tmp_path, with_margin(painted(0, 225), 255))
    assert gap(found.outline, Outline(TRUTH.points + 40)) < 0.6


def test_the_staircase_does_not_lengthen_a_circle(tmp_path):
    points = reading(tmp_path, painted(0, 255, mask_of(Outline(lobed({}, 50).points + 60)))).outline.points
    assert np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).sum() == pytest.approx(100 * np.pi, rel=0.005)


def test_a_camera_s_orientation_is_followed(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    found = reading(tmp_path, painted(0, 255).transpose(Image.Transpose.ROTATE_90), "shape.jpg", exif=exif)
    assert gap(found.outline, TRUTH) < 0.6


def test_a_large_image_keeps_its_scale(tmp_path, monkeypatch):
    monkeypatch.setattr(outlines_images, "TRACED_PIXELS", 5000)
    assert gap(reading(tmp_path, painted(0, 255)).outline, TRUTH) < 1


@pytest.mark.parametrize(("shape", "background"), [(0, 255), (255, 0)])
def test_a_shape_may_hold_most_of_the_border_of_a_tight_crop(tmp_path, shape, background):
    bottle = np.ones((100, 40), bool)
    bottle[:25, :14] = bottle[:25, -14:] = False
    found = reading(tmp_path, painted(shape, background, bottle))
    assert found.outline.area == pytest.approx(bottle.sum(), rel=0.01) and not found.doubts


@pytest.mark.parametrize(
    ("image", "doubt"),
    [(painted(0, 255, MASK[:, :110]), "cut off"), (drawn_on("rectangle", (2, 2, 22, 22), fill=0), "left out")],
)
def test_what_may_have_been_lost_is_a_doubt(tmp_path, image, doubt):
    (found,) = reading(tmp_path, image).doubts
    assert doubt in found


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (painted(9, 9), "all of one colour"),
        (painted(0, 255, np.hstack([MASK, MASK])), "more than one shape"),
        (painted(0, 255, np.tri(50, dtype=bool)), "no telling"),
        (drawn_on("point", (5, 5), fill=0, image=painted(255, 255)), "fewer than 25 pixels"),
        (drawn_on("rectangle", (0, 0, WIDTH - 1, HEIGHT - 1), outline=0), "frame"),
        (drawn_on("rectangle", (8, 5, WIDTH - 8, HEIGHT - 5), outline=0), "frame"),
        (drawn_on("arc", (20, 10, 130, 110), 0, 340, fill=0, width=2, image=painted(255, 255)), "does not close"),
        (painted([0, 0, 0, 255], [255, 255, 255, 255]).crop((-9, -9, WIDTH + 9, HEIGHT + 9)), "frame"),
        (with_margin(with_margin(painted(0, 255).resize((1280, 960)), 0, 1), 255, 99), "frame"),  # a plot's axes
        (with_margin(painted(0, 255), 0).rotate(9), "sheet"),  # on a dark table
        (painted(0, 255).rotate(20, expand=True), "sheet"),
        (painted([0, 0, 0, 255], [255, 255, 255, 255]).resize((480, 360)).rotate(20, expand=True), "frame"),
        (drawn_on("rectangle", (100, 20, 150, 100), fill=170), "third tone"),
    ],
)
def test_an_image_that_is_no_plain_silhouette_is_refused(tmp_path, image, cause):
    assert cause in reading(tmp_path, image).fault


def test_stacks_and_huge_or_truncated_images_are_refused(tmp_path, monkeypatch):
    assert "2 images" in reading(tmp_path, noisy(), "shape.tif", save_all=True, append_images=[noisy()]).fault
    noisy().save(tmp_path / "a.png")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.png").read_bytes()[:3000])
    with pytest.raises(InputError, match=r"b\.png: it is damaged"):
        read_outlines(tmp_path / "b.png")
    monkeypatch.setattr(outlines_images, "MOST_PIXELS", 1000)
    with pytest.raises(InputError, match="scale it down"):
        read_outlines(tmp_path / "a.png")
