"""`run` on real radiographs, against a loopback server that answers in 1 s.

`python -m benchmarks.run_throughput IMAGES` sends the folder's films at their own size through OpenAI's SDK,
and stores each reply. The server times the client from first request to last reply, so start-up does not
count. The ideal is one latency for each round of calls. `--inspect` installs inspect-ai and times it too.
"""

import argparse
import asyncio
import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spinefairbench_dataset import open_dataset
from spinefairbench_harness import prepare
from tests.support.api_server import Received, Say, wire
from tests.support.environments import python_with

TARGET = 0.95
# Calls in flight, and the repeats that give each slot several rounds.
REPEATS = {32: 1, 256: 4}
REPORT = Say("Vertebral body heights and disc spaces are maintained. " * 45)

INSPECT = """
import json, pathlib, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText

run, url, in_flight = pathlib.Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
plan = json.loads((run / "plans/audit.json").read_text())
prompts, images = plan["prompts"], run / plan["context"]["dataset_root"]
samples = []
for call in map(json.loads, (run / "plans/audit.jsonl").read_text().splitlines()):
    text = ContentText(text=prompts[call["prompt_sha256"]]["prompt"])
    image = ContentImage(image=str(images / call["picture"]["path"]))
    samples.append(Sample([ChatMessageUser(content=[image, text])]))
(log,) = eval(
    Task(samples), "openai-api/openai/m", model_base_url=url, model_args={"stream": False},
    max_connections=in_flight, log_dir=str(run / "inspect"), log_images=False, display="none",
)
sys.exit(log.status != "success" and str(log.error))
"""


class SlowServer:
    """On asyncio, and blind to what it is sent, so that it leaves the processor to the clients."""

    def __init__(self, latency):
        self.latency = latency
        self.arrivals = []
        body = json.dumps(wire(Received(0, "openai", "", {}, {}), REPORT)).encode()
        head = f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
        self._reply = head.encode() + body

    async def serve(self, reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                self.arrivals.append(time.perf_counter())
                await asyncio.sleep(self.latency)
                writer.write(self._reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def seconds(self, calls, *words):
        """How long a client took, and its milliseconds of processor time a call, start-up included."""
        self.arrivals.clear()
        before = processor_seconds()
        environment = {**os.environ, "OPENAI_API_KEY": "none"}
        done = await asyncio.to_thread(
            subprocess.run, list(map(str, words)), env=environment, capture_output=True, text=True
        )
        if done.returncode or len(self.arrivals) != calls:
            sys.exit(f"{len(self.arrivals)} of {calls} calls arrived.\n{done.stdout}{done.stderr}")
        seconds = self.arrivals[-1] + self.latency - self.arrivals[0]
        return seconds, 1000 * (processor_seconds() - before) / calls


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def measure(data, sources, in_flight, latency, inspect_python):
    server = SlowServer(latency)
    listener = await asyncio.start_server(server.serve, "127.0.0.1", 0, backlog=1024, limit=2**22)
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
    repeats = REPEATS[in_flight]
    calls, out = 8 * sources * repeats, data.with_name(str(in_flight))
    command = "-m", "spinefairbench_harness", "run", "--dataset", data, "--out", out, "--repeats", repeats
    model = "--model", "openai/m", "--base-url", url, "--concurrency", in_flight
    clients = {"run": (sys.executable, *command, *model)}
    if inspect_python:
        clients["inspect-ai"] = inspect_python, "-c", INSPECT, out, url, in_flight
    print(f"{in_flight} in flight, {calls:,} calls" + f" (target: {TARGET:.0%})" * (in_flight == 32))
    for name, words in clients.items():
        seconds, processor = await server.seconds(calls, *words)
        share = math.ceil(calls / in_flight) * latency / seconds
        print(f"  {name}: {seconds:.2f} s, {share:.0%} of the ideal rate")
        print(f"    {processor:.1f} ms of processor time a call, start-up included")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of radiographs")
    parser.add_argument("--in-flight", type=int, choices=REPEATS, default=32)
    parser.add_argument("--latency", type=float, default=1.0, help="in seconds")
    parser.add_argument("--inspect", action="store_true")
    args = parser.parse_args()
    inspect_python = args.inspect and python_with("inspect-ai", ["inspect-ai==0.3.298", "openai==3.76.1"])
    with tempfile.TemporaryDirectory() as root:
        prepare(data := Path(root, "data"), images=args.images)
        asyncio.run(
            measure(data, len(open_dataset(data).sources), args.in_flight, args.latency, inspect_python)
        )


if __name__ == "__main__":
    main()
