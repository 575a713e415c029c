"""Times HTTP and the Python package with the starter model, beside a server on the first core."""

import argparse
import asyncio
import http.client
import os
import random
import re
import statistics
import subprocess
import sys
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import fathom
import numpy as np


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def library_seconds(metrics: str) -> float:
    """Returns the server's total time in the library, which does not encode."""
    text = urllib.request.urlopen(metrics).read().decode()
    sums = re.findall(r'stage_duration_seconds_sum{stage="(\w+)"} (\S+)', text)
    return sum(float(seconds) for stage, seconds in sums if stage != "encode")


def time_requests(jpegs: list[bytes], flags: argparse.Namespace) -> None:
    os.sched_setaffinity(0, {0})
    estimator, client = fathom.Estimator(), fathom.Client(flags.server)
    connection = http.client.HTTPConnection(flags.http)

    def post(jpeg: bytes, method: str) -> None:
        connection.request("POST", f"/v1/depth?method={method}", jpeg)
        connection.getresponse().read()

    method: Any
    for method in ("fast", "accurate"):
        times = defaultdict(list)
        for jpeg in jpegs:
            decode = partial(cv2.imdecode, np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
            times["decode"].append([seconds_of(decode) for _ in range(3)][-1])
            before = library_seconds(flags.metrics)
            over_http = seconds_of(partial(post, jpeg, method))
            library = library_seconds(flags.metrics) - before
            times["the library"].append(library)
            times["HTTP, more"].append(over_http - library)
            for name, service in (("Estimator", estimator), ("Client", client)):
                for uncertainty in (False, True):
                    job = partial(service.estimate, jpeg, method=method, uncertainty=uncertainty)
                    label = f"{name}{' with uncertainty' * uncertainty}, more"
                    times[label].append(seconds_of(job) - library)
        unit = statistics.median(times.pop("decode"))
        print(f"A decode: {1e3 * unit:.2f} ms")
        for name, samples in times.items():
            median = statistics.median(samples)
            print(f"{method}: {name}: {1e3 * median:.2f} ms, {median / unit:.2f} decodes")
    os.sched_setaffinity(0, {0, 1})


def time_threads(jpegs: list[bytes]) -> None:
    estimator = fathom.Estimator(threads=1)

    def time_with(threads: int) -> float:
        with ThreadPoolExecutor(threads) as pool:
            return seconds_of(lambda: [r.scale for r in pool.map(estimator.estimate, jpegs)])

    ratios = [time_with(1) / time_with(2) for _ in range(3)]
    print(f"Two threads: {statistics.median(ratios):.2f} times one")


def time_start(image: Path) -> None:
    code = "import sys, time; start = time.perf_counter(); import fathom"
    code += "; fathom.Estimator().estimate(sys.argv[1]); print(time.perf_counter() - start)"
    runs = [float(subprocess.check_output([sys.executable, "-c", code, image])) for _ in range(7)]
    print(f"From import to the first depth: {statistics.median(runs):.2f} s")


async def offer(jpegs: list[bytes], address: str, rate: float, query: str) -> float:
    """Sends Poisson arrivals for ten seconds, and returns the replies a second within that time."""
    host, port = address.split(":")
    outcomes: Counter[bytes] = Counter()

    async def call(jpeg: bytes) -> None:
        reader, writer = await asyncio.open_connection(host, port)
        try:
            head = f"POST /v1/depth?{query} HTTP/1.0\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            writer.write(head.encode() + jpeg)
            status = (await reader.read())[9:12]
            outcomes[status] += 1
        finally:
            writer.close()

    choose, calls = random.Random(1), []
    due = start = time.perf_counter()
    while (due := due + choose.expovariate(rate)) < start + 10:
        await asyncio.sleep(due - time.perf_counter())
        calls.append(asyncio.create_task(call(choose.choice(jpegs))))
    goodput = outcomes[b"200"] / (time.perf_counter() - start)
    await asyncio.gather(*calls)
    return goodput


def time_overload(jpegs: list[bytes], address: str) -> None:
    os.sched_setaffinity(0, {1})

    def post(jpeg: bytes) -> None:
        urllib.request.urlopen(f"http://{address}/v1/depth", jpeg).read()

    for query in ("", "timeout=1"):
        ratios = []
        # A shared machine's speed drifts, so each overload has a peak of its own.
        for _ in range(3):
            with ThreadPoolExecutor(3) as pool:
                peak = len(jpegs) / seconds_of(lambda: list(pool.map(post, jpegs)))
            ratios.append(asyncio.run(offer(jpegs, address, 10 * peak, query)) / peak)
        print(f"Goodput at ten times the peak ({query}):", *(f"{r:.0%}" for r in sorted(ratios)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    for name in ("--server", "--http", "--metrics"):
        parser.add_argument(name, required=True)
    flags = parser.parse_args()
    files = sorted(flags.images.iterdir())[::4]
    jpegs = [cv2.imencode(".jpg", cv2.imread(str(file)))[1].tobytes() for file in files]
    time_requests(jpegs, flags)
    time_threads(jpegs)
    time_start(files[0])
    time_overload(jpegs, flags.http)


if __name__ == "__main__":
    main()
