"""A plain HTTP client, and raw sockets for what no client would send."""

import email
import http.client
import io
import json
import socket
import time

import numpy as np
from PIL import Image


class Response:
    def __init__(self, raw):
        self.status, self.headers, self.body = raw.status, raw.headers, raw.read()

    def json(self):
        return json.loads(self.body)

    def array(self):
        assert self.status == 200, self.body
        return np.load(io.BytesIO(self.body))

    def picture(self):
        assert self.status == 200, self.body
        return Image.open(io.BytesIO(self.body))

    def parts(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        parts = email.message_from_bytes(head + self.body).get_payload()
        return {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in parts
        }

    def error(self):
        error = self.json()["error"]
        assert error["code"] == self.status
        return f"{self.status} {error['status']}: {error['message']}"


def call(server, path, body=None, headers=None, method=None, tls=None):
    if tls:
        connection = http.client.HTTPSConnection("127.0.0.1", server.port, timeout=60, context=tls)
    else:
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    try:
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        return Response(connection.getresponse())
    finally:
        connection.close()


def post_form(server, path, fields):
    body = b""
    for name, value in fields:
        file = '; filename="a;b"' if name in ("image", "hint", "camera") else ""
        head = f'--edge\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'
        body += head.encode() + value + b"\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    return call(server, path, body + b"--edge--\r\n", headers)


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(sent)
    return connection


def head_of(length, path="/v1/depth", more=""):
    return f"POST {path} HTTP/1.1\r\nHost: a\r\nContent-Length: {length}\r\n{more}\r\n".encode()


def read_response(connection):
    raw = http.client.HTTPResponse(connection)
    raw.begin()
    return Response(raw)


def eventually(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


def slow_image():
    """A PNG that keeps a worker busy for a while."""
    file = io.BytesIO()
    Image.linear_gradient("L").resize((5000, 4000)).convert("RGB").save(
        file, "PNG", compress_level=1
    )
    return file.getvalue()
