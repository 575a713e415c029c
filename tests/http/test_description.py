"""Holds the OpenAPI description to what the server does."""

import re

import jsonschema
import pytest
from http_calls import call, post_form
from openapi_spec_validator import validate

VALUES = {
    "timeout": 9,
    "fov": 63,
    "intrinsics": "522,522,320,240",
    "point": "9,9,2",
    "length": "9,9,200,9,1",
    "depth-scale": 500,
    "camera-height": 1.4,
    "strength": 3,
    "convergence": 0.2,
}
# Other tests send these, which need another kind of body.
NEED_A_BODY = {"hint-scale", "pixels", "pixel-format", "row-bytes"}
ESTIMATES = ["/v1/depth", "/v1/stereo"]


@pytest.fixture(scope="module")
def api(server):
    return call(server, "/openapi.json").json()


def resolve(api, item):
    for key in item.get("$ref", "").split("/")[1:]:
        api = item = api[key]
    return item


def expect_described(api, operation, response):
    described = resolve(api, operation["responses"][str(response.status)])
    assert all(name in response.headers for name in described.get("headers", {}))
    assert all(name in described["headers"] for name in response.headers if "Fathom" in name)
    content = described["content"][response.headers.get_content_type()]
    if "schema" in content:
        jsonschema.validate(response.json(), {**content["schema"], "components": api["components"]})


def test_it_is_valid_openapi(api):
    validate(api)


def test_each_get_answers_as_described(api, server):
    paths = {path: item["get"] for path, item in api["paths"].items() if "get" in item}
    assert set(paths) == {"/", "/v1/model", "/healthz", "/readyz", "/openapi.json"}
    for path, operation in paths.items():
        response = call(server, path)
        assert response.status == 200
        expect_described(api, operation, response)
        head = call(server, path, method="HEAD")
        assert (head.body, head.headers["Content-Length"]) == (b"", str(len(response.body)))


@pytest.mark.parametrize("path", ESTIMATES)
def test_each_described_value_is_taken(api, server, photo, path):
    operation = api["paths"][path]["post"]
    for parameter in (resolve(api, item) for item in operation["parameters"]):
        name, schema = parameter["name"], parameter["schema"].get("items", parameter["schema"])
        if name in NEED_A_BODY:
            continue
        for value in schema.get("enum") or [VALUES.get(name, True)]:
            jsonschema.validate(value, schema)
            also = "" if name == "format" else "&format=json"
            response = call(server, f"{path}?{name}={value}{also}", photo.read_bytes())
            assert response.status == (400 if value == "accurate" else 200), response.body
            expect_described(api, operation, response)


@pytest.mark.parametrize("path", ESTIMATES)
def test_each_option_is_described(api, server, path):
    operation = api["paths"][path]["post"]
    fields = operation["requestBody"]["content"]["multipart/form-data"]["schema"]["properties"]
    described = {resolve(api, item)["name"] for item in operation["parameters"]} | set(fields)
    refusal = post_form(server, path, [("image", b"a"), ("unknown", b"1")]).error()
    assert described == {
        *re.search("it has (.*)", refusal)[1].split(", "),
        "format",
        "timeout",
        "image",
    }


def test_refusals_are_described(api, serve, photo, tmp_path):
    (tmp_path / "token").write_text("secret")
    waiting = serve(
        "--token-file", tmp_path / "token", "--max-request-mib=1", models=tmp_path / "no"
    )
    token = {"Authorization": "Bearer secret"}
    responses = [
        call(waiting, "/v1/depth", photo.read_bytes()),
        call(waiting, "/v1/depth", photo.read_bytes(), {"Origin": "http://other.test"}),
        call(waiting, "/v1/depth", bytes(2 << 20), token),
        call(waiting, "/v1/depth", photo.read_bytes(), token),
    ]
    assert [response.status for response in responses] == [401, 403, 413, 503]
    for response in responses:
        expect_described(api, api["paths"]["/v1/depth"]["post"], response)
    assert [call(waiting, path).status for path in ("/healthz", "/readyz")] == [200, 503]
