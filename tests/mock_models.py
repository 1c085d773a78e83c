"""A model server on loopback that speaks both APIs, and ways to run sitegen against it."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.helpers import SITEGEN, case, project, sitegen, write

KEY = "CANARY-123"


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(content, finish="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return {"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}


def message(text):
    usage = {"input_tokens": 11, "output_tokens": 7}
    return {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}


def respond(body, status=200, headers=None):
    """A step of a mock's script. A step is any function of the handler."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()

    def step(handler):
        handler.send_response(status)
        for name, value in ({"content-length": len(data)} | (headers or {})).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(data)

    return step


def answer(handler):
    shape = message if handler.path.endswith("/messages") else completion
    respond(shape(f"good reply to {handler.seen.prompt}"))(handler)


def answer_after(seconds):
    def step(handler):
        time.sleep(seconds)
        answer(handler)

    return step


def drop(handler):
    handler.close_connection = True


class Held:
    """A step that answers only once the test lets it."""

    def __init__(self):
        self.reached, self.release = threading.Event(), threading.Event()

    def __call__(self, handler):
        self.reached.set()
        self.release.wait(60)
        answer(handler)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # clients are killed on purpose
            super().handle()

    def do_POST(self):
        length = int(self.headers["content-length"])
        data = self.rfile.read(length)
        if len(data) == length:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self.seen = Request(self.path, headers, json.loads(data))
            self.server.next_step(self.seen)(self)

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """Follows `script`, a step a request, and then gives every request the `usual` step."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script, self.usual = [], [], answer
        self._turn = threading.Lock()

    def next_step(self, request):
        with self._turn:
            self.requests.append(request)
            return self.script.pop(0) if self.script else self.usual

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]


@contextmanager
def mock_model():
    with MockModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Desk:
    """A folder with a project of three cases and two variants, and a mock to run it against."""

    def __init__(self, folder, mock):
        self.folder, self.mock = folder, mock
        self.project, self.output = folder / "project.json", folder / "out.json"
        self.set_cases(3)

    def set_cases(self, count, **more):
        write(self.project, project(*(case(f"case-{number}") for number in range(count)), **more))

    def arguments(self, *more):
        """An option in `more` overrides the one given here."""
        files = ["--input", self.project, "--output", self.output]
        return ["run", *files, "--base-url", self.mock.url, "--model", "mock-1", *more]

    def sitegen(self, *arguments, status=0, env=None):
        return sitegen(*arguments, cwd=self.folder, status=status, env={"SITEGEN_API_KEY": KEY} | (env or {}))

    def run(self, *more, **options):
        return self.sitegen(*self.arguments("--run", *more), **options)

    def start(self, *arguments):
        return subprocess.Popen(
            [*SITEGEN, *map(str, arguments)],
            env=os.environ | {"SITEGEN_API_KEY": KEY},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    @property
    def rows(self):
        return json.loads(self.output.read_text())["rows"]

    @property
    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def record(self):
        self.sitegen("record", self.project, self.output)

    def states(self, variant="A"):
        summary = json.loads(self.sitegen("report", self.project, "--format", "json").stdout)
        return [each["results"][variant]["state"] for each in summary["cases"]]
