"""What an Estimator and a Client return, against the command line."""

import io
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import fathom
import numpy as np
import pytest
from PIL import Image, ImageOps


@pytest.fixture
def pixels(photo):
    return np.array(Image.open(photo))


def test_saved_files_are_the_command_lines(service, photo, command_line, tmp_path):
    flags = ["--format=npy,preview,png16,exr,ply,grey8,grey16,changed", "--uncertainty"]
    flags += ["--fov=63", "--point=9,300,2", "--point=600,9,3", "--depth-scale=500"]
    command_line("estimate", photo, "--out", tmp_path / "expected", *flags)
    points = [(9, 300, 2), (600, 9, 3)]
    result = service.estimate(photo, fov=63, point=points, depth_scale=500, changed=True)
    files = list((tmp_path / "expected").glob("room*"))
    assert len(files) == 9
    for expected in files:
        result.save(tmp_path / "saved" / expected.name)
        assert (tmp_path / "saved" / expected.name).read_bytes() == expected.read_bytes()
    assert result.depth.dtype == np.float32
    assert np.array_equal(result.depth, np.load(tmp_path / f"expected/{photo.stem}.npy"))
    assert (result.scale, result.scale_code, result.method) == ("metric", "measured_depth", "fast")
    assert result.changed.shape == result.uncertainty.shape == (480, 640)


def test_each_form_of_an_image_gives_the_same_depth(service, photo, pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    expected = service.estimate(file.getvalue()).depth
    padded = np.pad(pixels, ((3, 5), (7, 9), (0, 0)))
    forms = [
        bytearray(file.getvalue()),
        Image.open(file),
        pixels,
        np.asfortranarray(pixels),
        padded[3:-5, 7:-9],
        pixels[..., ::-1].copy()[..., ::-1],
        pixels[::-1].copy()[::-1],
        np.dstack([pixels, np.full((480, 640), 255, np.uint8)]),
    ]
    for form in forms:
        assert np.array_equal(service.estimate(form).depth, expected)
    assert np.array_equal(service.estimate(str(photo)).depth, service.estimate(photo).depth)
    for mode in ("L", "P", "CMYK", "1"):
        assert service.estimate(Image.open(photo).convert(mode)).depth.shape == (480, 640)
    assert service.estimate(pixels[:1, :1, 0]).depth.shape == (1, 1)


def test_a_pil_image_keeps_its_orientation_and_its_lens(estimator, photo, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(0x8769)[0xA405] = 28
    Image.open(photo).rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    from_file = estimator.estimate(tmp_path / "phone.jpg")
    assert from_file.depth.shape == (480, 640)
    opened = Image.open(tmp_path / "phone.jpg")
    assert np.array_equal(estimator.estimate(opened).depth, from_file.depth)
    opened.load()
    for image in (opened, ImageOps.exif_transpose(opened)):
        result = estimator.estimate(image)
        assert result.summary["camera"] == from_file.summary["camera"]
        assert np.median(np.abs(result.depth / from_file.depth - 1)) < 0.02


def test_an_array_is_not_copied(estimator, pixels):
    for array in (pixels, pixels[..., ::-1], pixels[9:, 9:]):
        tracemalloc.start()
        estimator.estimate(array)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < array.nbytes / 10


def test_a_hint_may_be_a_file_or_an_array(service, photo, tmp_path):
    path = photo.parents[1] / f"depth/{photo.stem}.png"
    millimetres = np.asarray(Image.open(path))
    expected = service.estimate(photo, hint=path)
    expected.save(tmp_path / "hint.exr")
    others = [millimetres.astype(kind) for kind in (np.uint16, np.int64, ">u2")]
    for hint in (*others, millimetres / 1000, tmp_path / "hint.exr"):
        assert np.median(np.abs(service.estimate(photo, hint=hint).depth - expected.depth)) < 1e-5


def test_a_hints_unit_may_be_stated_once_and_its_mask_counts(service, photo):
    units = np.asarray(Image.open(photo.parents[1] / f"depth/{photo.stem}.png")) * np.uint16(4)
    expected = service.estimate(photo, hint=units, hint_scale=4000).depth
    plain = service.estimate(photo, hint=None, hint_scale=4000, uncertainty=None)
    assert plain.uncertainty is not None
    first, _ = service.stream([(photo, {"hint": units}), photo], hint_scale=4000)
    assert np.median(first.depth / expected) == pytest.approx(1, abs=0.01)
    masked = np.ma.masked_greater(units, np.median(units))
    depths = [service.estimate(photo, hint=h).depth for h in (masked, masked.filled(0))]
    assert np.array_equal(*depths)


def test_a_failed_save_is_an_os_error(estimator, photo, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="file"):
        estimator.estimate(photo).save(tmp_path / "file/depth.npy")


def test_points_follow_the_lens(service, photo):
    matrix = np.array([[500, 0, 300], [0, 520, 250], [0, 0, 1]])
    result = service.estimate(photo, intrinsics=matrix)
    ray = [(600 - 300) / 500, (20 - 250) / 520, 1]
    assert result.points()[20, 600] == pytest.approx(
        result.depth[20, 600] * np.array(ray), rel=1e-5
    )


def test_stereo_is_rgb(service, photo, command_line, tmp_path):
    command_line("stereo", photo, "--out", tmp_path / "a.png", "--layout=anaglyph", "--strength=4")
    picture = service.stereo(photo, layout="anaglyph", strength=4)
    assert np.array_equal(picture, Image.open(tmp_path / "a.png"))


def test_a_stream_carries_evidence_and_reads_no_frame_ahead(service, pixels):
    taken = []

    def frames():
        for frame in [(pixels, {"point": (320, 400, 2)}), pixels, 255 - pixels[::-1]]:
            taken.append(frame)
            yield frame

    results = []
    for result in service.stream(frames()):
        results.append(result)
        assert len(results) == len(taken)
    assert [result.summary["cut"] for result in results] == [True, False, True]
    assert [result.scale for result in results] == ["metric", "metric", "relative"]
    assert results[1].depth[400, 320] == pytest.approx(2, rel=0.05)
    assert [view.shape for view in service.stereo_stream([pixels] * 2)] == [(480, 1280, 3)] * 2
    with pytest.raises(fathom.InvalidInputError, match="frame 1: not a JPEG"):
        list(service.stream([pixels, b"text"]))
    with pytest.raises(TypeError, match="iterable of images"):
        list(service.stream("film.mp4"))


def test_threads_share_a_service(service, rooms):
    photos = sorted((rooms / "new/rgb").iterdir())
    with ThreadPoolExecutor(4) as pool:
        for photo, result in zip(photos, pool.map(service.estimate, photos), strict=True):
            assert np.array_equal(result.depth, service.estimate(photo).depth)


def test_a_result_shows_and_pickles_and_its_arrays_outlive_it(rooms, photo):
    result = fathom.Estimator(rooms / "models").estimate(photo)
    assert Image.open(io.BytesIO(result._repr_png_())).size == (640, 480)
    assert "640x480" in repr(result)
    assert result.scale_reason in repr(result)
    copy, depth = pickle.loads(pickle.dumps(result)), result.depth
    del result
    assert np.array_equal(copy.depth, depth)


def test_saving_loses_no_file(estimator, photo, tmp_path):
    image, other = tmp_path / "image.png", tmp_path / "other.npy"
    Image.open(photo).save(image)
    other.write_text("mine")
    result = estimator.estimate(image)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        result.save(other)
    assert other.read_text() == "mine"
    with pytest.raises(FileExistsError):
        result.save(image, overwrite=True)
    result.save(other, overwrite=True)
    result.save(other)
    with pytest.raises(ValueError, match="must end in one of"):
        result.save(tmp_path / "a.jpg")
    with pytest.raises(ValueError, match="changed=True"):
        result.save(tmp_path / "a.changed.png")


@pytest.mark.parametrize(
    ("image", "options", "kind", "words"),
    [
        (b"text", {}, fathom.InvalidInputError, "not a JPEG"),
        (b"", {}, fathom.InvalidInputError, "image"),
        ("absent.jpg", {}, FileNotFoundError, "absent.jpg"),
        (None, {}, TypeError, "cv2.imread"),
        (np.zeros((9, 9, 3)), {}, ValueError, "float64"),
        (np.zeros((3, 9, 9), np.uint8), {}, ValueError, r"\(3, 9, 9\)"),
        (np.zeros((9, 9), np.uint8), {"fov": 400}, ValueError, "from 1 to 170"),
        (np.zeros((9, 9), np.uint8), {"fvo": 40}, ValueError, "no option 'fvo'"),
        (np.zeros((9, 9), np.uint8), {"point": (1, 2)}, ValueError, "X,Y,METRES"),
        (np.zeros((9, 9), np.uint8), {"method": "accurate"}, ValueError, "no method 'accurate'"),
    ],
)
def test_a_failure_names_its_cause(service, image, options, kind, words):
    with pytest.raises(kind, match=words):
        service.estimate(image, **options)


def test_a_model_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(fathom.Error, match="holds no model version"):
        fathom.Estimator(tmp_path)
    with pytest.raises(ValueError, match="models is empty"):
        fathom.Estimator("")


def test_the_number_of_threads_changes_nothing(estimator, rooms, photo):
    alone = fathom.Estimator(rooms / "models", threads=1).estimate(photo)
    assert np.array_equal(alone.depth, estimator.estimate(photo).depth)
    with pytest.raises(fathom.InvalidInputError, match="threads"):
        fathom.Estimator(rooms / "models", threads=0)
