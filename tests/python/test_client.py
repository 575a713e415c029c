"""A Client's access, retries and balancing."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import fathom
import pytest

ANSWERED = 'fathom_requests_total{code="OK",method="fast"}'


def test_mutual_tls_with_a_token(serve, certify, photo, tmp_path, capfd):
    (certificate, key), (own, own_key) = certify("server"), certify("client")
    (tmp_path / "token").write_text("secret\n")
    flags = ["--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", own]
    server = serve(*flags, "--token-file", tmp_path / "token")
    tls = {"tls_ca": certificate, "tls_cert": own, "tls_key": own_key}
    for token in ({"token": "secret"}, {"token_file": tmp_path / "token"}):
        assert fathom.Client(server.address, **tls, **token).estimate(photo).model_version == 1
    assert capfd.readouterr().err == ""
    with pytest.raises(fathom.Error, match="needs a bearer token") as refusal:
        fathom.Client(server.address, **tls).info()
    assert refusal.value.code == "UNAUTHENTICATED"
    with pytest.raises(ConnectionError):
        fathom.Client(server.address, token="secret").estimate(photo)


def test_mistakes_are_refused_before_any_call():
    with pytest.raises(ValueError, match="in the clear"):
        fathom.Client("server.invalid:50051", token="secret")
    with pytest.raises(ValueError, match="without spaces"):
        fathom.Client(token="a b")
    with pytest.raises(ValueError, match="--listen"):
        fathom.Client("http://127.0.0.1:8080")


def test_a_full_queue_is_retried(serve, photo):
    client = fathom.Client(serve("--threads=1", "--queue=1").address)
    with ThreadPoolExecutor(12) as pool:
        assert {result.method for result in pool.map(client.estimate, [photo] * 24)} == {"fast"}


def test_calls_and_streams_outlive_a_server(serve, photo):
    servers = [serve(), serve()]
    client = fathom.Client(",".join(server.address for server in servers))
    for _ in range(20):
        client.estimate(photo)
    assert all(server.metric(ANSWERED) > 0 for server in servers)
    results = client.stream([photo] * 3)
    assert [next(results).summary["cut"] for _ in range(2)] == [True, False]
    (streaming,) = (server for server in servers if server.metric("fathom_streams") == 1)
    streaming.process.kill()
    streaming.process.wait()
    assert [result.summary["cut"] for result in results] == [True]
    assert client.estimate(photo).method == "fast"


def test_a_frozen_server_times_a_stream_out(serve, photo):
    server = serve()
    results = fathom.Client(server.address, timeout=2).stream([photo] * 2)
    next(results)
    server.process.send_signal(signal.SIGSTOP)
    with pytest.raises(fathom.UnavailableError, match="in time"):
        next(results)


def test_ctrl_c_ends_a_wait(serve, photo):
    server = serve()
    client = fathom.Client(server.address, timeout=3600)
    results = client.stream([photo] * 2)
    next(results)
    server.process.send_signal(signal.SIGSTOP)
    for wait in (client.info, lambda: client.estimate(photo), lambda: next(results)):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            wait()


def run_script(site, script, *arguments):
    command = [sys.executable, "-c", f"import fathom, os, sys, threading, time\n{script}"]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    return subprocess.run(
        [*command, *arguments],
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def test_a_forked_child_is_told_why_it_cannot_call(site, server):
    script = """
client = fathom.Client(sys.argv[1])
client.info()
if os.fork() == 0:
    for call in (client.info, fathom.Client):
        try:
            call()
        except fathom.Error as error:
            print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert run_script(site, script, server.address).stdout.count("forkserver") == 2


@pytest.mark.parametrize("maker", ["Client(sys.argv[1])", "Estimator(sys.argv[2])"])
def test_a_script_may_end_while_a_daemon_thread_calls(site, server, rooms, photo, maker):
    script = f"""
service = fathom.{maker}
def work():
    while True:
        service.estimate(sys.argv[3])
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.5)
"""
    ended = run_script(site, script, server.address, rooms / "models", photo)
    assert (ended.returncode, ended.stderr) == (0, "")
