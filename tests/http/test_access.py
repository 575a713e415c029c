"""Tokens, TLS and other sites' pages."""

import ssl
import subprocess

import pytest
from http_calls import call, eventually


def test_a_token_guards_the_api_but_not_the_page_or_the_probes(serve, photo, tmp_path):
    (tmp_path / "token").write_text("secret\n")
    server = serve("--token-file", tmp_path / "token")
    for path, body in (
        ("/v1/depth", photo.read_bytes()),
        ("/v1/stereo", photo.read_bytes()),
        ("/v1/model", None),
    ):
        assert "needs a bearer token" in call(server, path, body).error()
        assert "not valid" in call(server, path, body, {"Authorization": "Bearer guess"}).error()
        assert call(server, path, body, {"Authorization": "Bearer secret"}).status == 200
    assert [call(server, path).status for path in ("/", "/healthz", "/readyz")] == [200] * 3
    assert server.metric('fathom_requests_total{code="UNAUTHENTICATED",method="default"}') == 4


def test_tls_takes_up_a_rotated_certificate(serve, certify, photo):
    certificate, key = certify("server")
    server = serve("--tls-cert", certificate, "--tls-key", key)
    assert server.url.startswith("https://")
    trusting = ssl.create_default_context(cafile=certificate)
    assert call(server, "/v1/depth", photo.read_bytes(), tls=trusting).array().shape == (480, 640)
    with pytest.raises(OSError):
        call(server, "/healthz")

    certify("server")
    renewed = ssl.create_default_context(cafile=certificate)

    def is_served():
        try:
            return call(server, "/healthz", tls=renewed).status == 200
        except ssl.SSLCertVerificationError:
            return False

    eventually(is_served)


def test_mutual_tls_needs_a_certificate_of_the_authority(serve, certify):
    (certificate, key), client = certify("server"), certify("client")
    server = serve("--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", client[0])

    def status_with(identity):
        context = ssl.create_default_context(cafile=certificate)
        if identity:
            context.load_cert_chain(*identity)
        return call(server, "/v1/model", tls=context).status

    assert status_with(client) == 200
    for identity in (None, certify("stranger")):
        with pytest.raises(OSError):
            status_with(identity)


def test_only_its_own_and_listed_origins_may_call(serve, photo):
    server = serve("--http-origins", "HTTPS://App.test:443/, http://app.test:3000")

    def post(origin, **headers):
        return call(server, "/v1/depth", photo.read_bytes(), {"Origin": origin, **headers})

    own = post(server.url)
    assert (own.status, own.headers["Access-Control-Allow-Origin"]) == (200, None)
    for origin in ("https://app.test", "http://app.test:3000"):
        assert post(origin).headers["Access-Control-Allow-Origin"] == origin
        assert call(server, "/v1/depth", headers={"Origin": origin}, method="OPTIONS").status == 204
    for origin in ("http://app.test", "https://app.test.other.test", "null", "http://127.0.0.1:1"):
        assert "403 PERMISSION_DENIED" in post(origin).error()
        assert call(server, "/v1/depth", headers={"Origin": origin}, method="OPTIONS").status == 403
    # This is how a site looks that has pointed its name at the user's own machine.
    assert post("http://other.test:8080", Host="other.test:8080").status == 403
    assert post("http://localhost:8080", Host="localhost:8080").status == 200
    assert "--http-origins" in call(server, "/v1/model", headers={"Host": "other.test"}).error()
    for host in ("app.test", "fathom:8080", "[::1]:8080", "robot.local"):
        assert call(server, "/v1/model", headers={"Host": host}).status == 200


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        (["--http=127.0.0.1:0", "--http-origins=app.test"], "is not an origin"),
        (["--http=127.0.0.1:99999"], "must be from 0 to 65535"),
        (["--http=8080"], "is not HOST:PORT"),
    ],
)
def test_bad_flags_stop_the_server(programs, flags, wanted):
    command = [programs / "fathom-server", "--listen=127.0.0.1:0", "--metrics=127.0.0.1:0", *flags]
    run = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert run.returncode != 0
    assert wanted in run.stderr
