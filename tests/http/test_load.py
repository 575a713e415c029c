"""Limits, slow clients and stopping."""

import contextlib
import random
import resource
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from http_calls import call, connect, eventually, head_of, read_response, slow_image


@pytest.fixture(scope="module")
def slow():
    return slow_image()


def test_an_over_large_body_is_refused_before_it_is_sent(serve):
    server = serve("--max-request-mib=1", "--max-megapixels=0.1")
    for more in ("", "Expect: 100-continue\r\n"):
        with connect(server, head_of(10**12, more=more)) as connection:
            assert "413 RESOURCE_EXHAUSTED" in read_response(connection).error()
    assert (
        "over the limit of 1 MiB" in call(server, "/v1/depth", iter([bytes(1 << 19)] * 9)).error()
    )
    assert (
        "over the limit of 0.1" in call(server, "/v1/depth?pixels=400,400", bytes(480000)).error()
    )
    assert call(server, "/v1/depth?" + "point=1,1,1&" * 4000, b"a").status == 431


def test_a_full_queue_says_when_to_retry(serve, slow):
    server = serve("--threads=1", "--queue=1")
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: call(server, "/v1/depth?format=json", slow), range(8)))
    refused = [response for response in responses if response.status != 200]
    assert 0 < len(refused) <= 6
    for response in refused:
        assert response.error() == "429 RESOURCE_EXHAUSTED: the server's queue is full"
        assert response.headers["Retry-After"] == "1"
    assert server.metric("fathom_request_duration_seconds_count") == 8 - len(refused)
    eventually(lambda: server.metric("fathom_admitted_bytes") == 0)


def test_requests_that_nobody_waits_for_are_not_estimated(serve, slow):
    server = serve("--threads=1")
    request = head_of(len(slow), "/v1/depth?format=json") + slow
    with contextlib.ExitStack() as stack:
        for _ in range(8):
            stack.enter_context(connect(server, request))
        eventually(lambda: server.metric("fathom_queue_depth") >= 4)
        connect(server, request).close()
        assert "504 DEADLINE_EXCEEDED" in call(server, "/v1/depth?timeout=0.01", slow).error()
    assert server.metric('fathom_requests_total{code="CANCELLED",method="default"}') == 1


def test_idle_and_slow_connections_give_way(serve, photo):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
    try:
        server = serve("--threads=1")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    beginnings = [b"", b"POST /v1/de", head_of(100_000_000) + b"abc"] * 100
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(connect(server, sent)) for sent in beginnings]
        assert call(server, "/v1/depth", photo.read_bytes()).array().shape == (480, 640)
        assert connections[0].recv(1) == b""


def test_large_uploads_give_way_to_small_ones(serve, photo):
    server = serve("--max-request-mib=1", "--memory-mib=8")
    almost = head_of(1 << 20) + bytes((1 << 20) - 9)
    with connect(server, almost) as first, connect(server, almost) as second:
        large = [first, second]
        eventually(
            lambda: call(server, "/v1/depth", photo.read_bytes()).status == 200 and ready(large)
        )
        assert "429 RESOURCE_EXHAUSTED" in read_response(ready(large)[0]).error()


def test_stalled_small_uploads_give_way_to_a_larger_one(serve, photo):
    server = serve("--max-request-mib=1", "--memory-mib=8")
    with contextlib.ExitStack() as stack:
        stalled = head_of(1 << 20) + bytes(1 << 14)
        crowd = [stack.enter_context(connect(server, stalled)) for _ in range(128)]
        time.sleep(1)
        assert call(server, "/v1/depth", photo.read_bytes()).status == 200
        assert "429 RESOURCE_EXHAUSTED" in read_response(ready(crowd)[0]).error()


def ready(connections):
    return select.select(connections, [], [], 0)[0]


def test_stalled_clients_are_dropped(serve, slow):
    server = serve("--stall-seconds=0.5")
    for sent in (b"", b"GET /", head_of(100) + b"a"):
        with connect(server, sent) as connection:
            assert connection.recv(1) == b""
    with connect(server, head_of(len(slow)) + slow):
        eventually(lambda: server.metric("fathom_admitted_bytes") > 0)
        eventually(lambda: server.metric("fathom_admitted_bytes") == 0)


def test_one_connection_serves_many_requests(server, photo):
    request = head_of(photo.stat().st_size, "/v1/depth?format=json") + photo.read_bytes()
    with connect(server, request + head_of(1) + b"a" + request) as connection:
        connection.shutdown(socket.SHUT_WR)
        lines = connection.makefile("rb").readlines()
    assert [line[9:12] for line in lines if line.startswith(b"HTTP")] == [b"200", b"400", b"200"]


def test_damaged_requests_never_stop_the_server(server, photo):
    form = b"--b\r\nContent-Disposition: form-data; name=image\r\n\r\nabc\r\n--b--"
    more = "Content-Type: multipart/form-data; boundary=b\r\nOrigin: http://a\r\n"
    whole = head_of(len(form), "/v1/depth?point=1,2,3&fov=%36", more.replace("Origin", "X")) + form
    choose = random.Random(1)
    for _ in range(500):
        damaged = bytearray(choose.choice([whole, head_of(0, more=more)]))
        damaged[choose.randrange(len(damaged))] = choose.randrange(256)
        with connect(server, damaged) as connection:
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(10) in (b"", b"HTTP/1.1 4")
    assert call(server, "/v1/depth", photo.read_bytes()).status == 200


def test_stopping_finishes_what_was_accepted(serve, slow):
    server = serve("--threads=1", "--drain-seconds=2")
    with ThreadPoolExecutor(5) as pool, connect(server) as idle:
        calls = [pool.submit(call, server, "/v1/depth?format=grey8", slow) for _ in range(5)]
        eventually(lambda: server.metric("fathom_queue_depth") >= 2)
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: call(server, "/readyz").status == 503)
        assert [future.result().picture().size for future in calls] == [(5000, 4000)] * 5
        assert idle.recv(1) == b""
    assert server.process.wait(60) == 0
