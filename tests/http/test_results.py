"""What the HTTP API returns, against the command line."""

import io
import json
import subprocess

import numpy as np
import pytest
from http_calls import call, post_form
from PIL import Image

SUFFIXES = {
    "npy": ".npy",
    "preview": ".preview.png",
    "png16": ".png",
    "exr": ".exr",
    "ply": ".ply",
    "grey8": ".grey8.png",
    "grey16": ".grey16.png",
    "changed": ".changed.png",
}


def test_each_format_is_the_command_lines_file(server, photo, command_line, tmp_path):
    formats = ",".join(SUFFIXES)
    flags = ["--fov=63", "--point=9,300,2", "--point=600,9,3", "--depth-scale=500", "--uncertainty"]
    line = command_line("estimate", photo, "--out", tmp_path, "--format", formats, "--json", *flags)
    query = "&".join(flag.removeprefix("--") for flag in flags)
    parts = call(server, f"/v1/depth?format={formats},json&{query}", photo.read_bytes()).parts()
    assert json.loads(parts.pop("json")).items() <= json.loads(line).items()
    suffixes = {**SUFFIXES, "uncertainty": ".uncertainty.npy"}
    assert parts == {
        name: (tmp_path / (photo.stem + end)).read_bytes() for name, end in suffixes.items()
    }


def test_curl_needs_no_content_type(server, photo):
    def curl(*words):
        command = ["curl", "--silent", "--fail", *words, f"{server.url}/v1/depth?fov=63"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    plain = curl("--data-binary", f"@{photo}")
    assert np.load(io.BytesIO(plain)).shape == (480, 640)
    assert curl("--form", f"image=@{photo}") == plain
    assert curl("--data-binary", f"@{photo}", "--header", "Transfer-Encoding: chunked") == plain
    assert curl("--data-binary", f"@{photo}", "--header", "Expect: 100-continue") == plain
    assert (
        curl("--data-binary", f"@{photo}", "--header", "Content-Type: multipart/form-data") == plain
    )


def test_the_scale_is_in_the_headers(server, photo):
    unknown = call(server, "/v1/depth", photo.read_bytes()).headers
    assert (unknown["Fathom-Scale"], unknown["Fathom-Scale-Code"]) == ("relative", "unknown_lens")
    for query in ("fov=63", "Same_Camera=TRUE", "same-camera", "intrinsics=522%2C+522,320,240"):
        assert (
            call(server, f"/v1/depth?{query}", photo.read_bytes()).headers["Fathom-Scale"]
            == "metric"
        )


@pytest.mark.parametrize(("name", "white"), [("grey8", 255), ("grey16", 65535)])
def test_grey_is_inverse_depth_over_the_full_range(server, photo, name, white):
    inverse = 1 / call(server, "/v1/depth", photo.read_bytes()).array().astype(float)
    grey = np.asarray(call(server, f"/v1/depth?format={name}", photo.read_bytes()).picture())
    assert (grey.min(), grey.max()) == (0, white)
    assert np.abs(grey - white * (inverse - inverse.min()) / np.ptp(inverse)).max() < 0.55


def test_a_form_holds_a_hint_a_camera_and_options(server, photo):
    hint = photo.parents[1] / f"depth/{photo.stem}.png"
    camera = b"K: [522, 0, 319.5, 0, 522, 239.5, 0, 0, 1]\nwidth: 640\nheight: 480\n"
    fields = [("hint", hint.read_bytes()), ("image", photo.read_bytes()), ("camera", camera)]
    fields += [("hint-scale", b"500"), ("format", b"npy,json"), ("fov", b"")]
    parts = post_form(server, "/v1/depth", fields).parts()
    assert json.loads(parts["json"])["camera"]["fx"] == pytest.approx(522)
    measured = np.asarray(Image.open(hint)) / 500
    assert np.median(np.abs(np.load(io.BytesIO(parts["npy"])) - measured)) < 1e-5


def test_raw_pixels_match_a_lossless_file(server, photo):
    file = io.BytesIO()
    Image.open(photo).save(file, "PNG")
    bgr = np.asarray(Image.open(photo))[..., ::-1].tobytes()
    raw = call(server, "/v1/depth?pixels=640,480&pixel-format=bgr&format=ply", bgr)
    assert raw.body == call(server, "/v1/depth?format=ply", file.getvalue()).body


def test_results_have_the_images_size_unless_shrunk(server, photo):
    file = io.BytesIO()
    Image.open(photo).resize((2000, 1500)).save(file, "JPEG")
    assert call(server, "/v1/depth", file.getvalue()).array().shape == (1500, 2000)
    parts = call(server, "/v1/depth?full-size=false&fov=63&format=npy,ply", file.getvalue()).parts()
    depth = np.load(io.BytesIO(parts["npy"]))
    assert depth.nbytes < 4 << 20
    last = np.frombuffer(parts["ply"][-15:-3], "<f4")
    assert np.degrees(2 * np.arctan(last[0] / last[2])) == pytest.approx(63, abs=0.2)


def test_stereo_is_the_command_lines_picture(server, photo, command_line, tmp_path):
    command_line("stereo", photo, "--out", tmp_path / "a.png", "--layout=half-tb", "--strength=4")
    picture = call(server, "/v1/stereo?layout=half-tb&strength=4&format=png", photo.read_bytes())
    assert np.array_equal(picture.picture(), Image.open(tmp_path / "a.png"))
    default = call(server, "/v1/stereo", photo.read_bytes()).picture()
    assert (default.format, default.size) == ("JPEG", (1280, 480))
    assert call(server, "/v1/stereo?format=json", photo.read_bytes()).json()["quality"] == "high"


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("fov=wide", "400 INVALID_ARGUMENT: fov: 'wide' is not a number"),
        ("fov=nan", "is not a number"),
        ("fov=0", "must be from 1 to 170"),
        ("fov=60&fov=70", "fov is given twice"),
        ("fov=60&intrinsics=500,500,0,0", "only one of"),
        ("fvo=60", "no option 'fvo'; it has method,"),
        ("layout=sbs", "no option 'layout'"),
        ("format=gif", "'gif' is not one of npy,"),
        ("point=1,2", "is not the numbers X,Y,METRES"),
        ("point=9000,2,1", "400 INVALID_ARGUMENT"),
        ("camera=%2Fetc%2Fhostname", "400 INVALID_ARGUMENT: camera: "),
        ("method=accurate", "400 FAILED_PRECONDITION"),
        ("format=png16&depth-scale=1e6", "400 OUT_OF_RANGE"),
        ("%ff%1b=1", "no option"),
    ],
)
def test_a_bad_option_is_named(server, photo, query, wanted):
    assert wanted in call(server, f"/v1/depth?{query}", photo.read_bytes()).error()


def test_a_bad_body_is_named(server, photo):
    assert "400 INVALID_ARGUMENT: not a JPEG" in call(server, "/v1/depth", b"text").error()
    assert "has no image" in call(server, "/v1/depth", b"").error()
    assert "no field named 'image'" in post_form(server, "/v1/depth", [("photo", b"a")]).error()
    assert "two images" in post_form(server, "/v1/depth", [("image", b"a"), ("file", b"b")]).error()
    image = ("image", photo.read_bytes())
    assert "the hint" in post_form(server, "/v1/depth", [image, ("hint", b"")]).error()
    assert "256 KiB" in post_form(server, "/v1/depth", [image, ("camera", bytes(300_000))]).error()
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    assert "cut short" in call(server, "/v1/depth", b"--b\r\n\r\n\r\nabc", form).error()
    assert call(server, "/v1/depth").error() == "405 UNIMPLEMENTED: /v1/depth takes only POST"
    assert "404 NOT_FOUND" in call(server, "/page/../../etc/hostname").error()
