"""A stand-in for an agent, a judge or a webhook, on a real socket."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple


class Reply(NamedTuple):
    body: object = ""
    status: int = 200
    headers: dict | None = None


DROP = object()


class Endpoint:
    """`answer` takes the request's JSON. It gives JSON, a Reply, or DROP to close the connection."""

    def __init__(self, answer):
        self.answer, self.requests, self.headers = answer, [], []
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                size = int(self.headers.get("content-length", 1))
                if len(sent := self.rfile.read(size)) < size:  # the call was dropped on its way
                    return
                request = json.loads(sent)
                endpoint.requests.append(request)
                endpoint.headers.append(self.headers)
                reply = endpoint.answer(request)
                if reply is not DROP:
                    with suppress(ConnectionError):
                        self.send(*(reply if isinstance(reply, Reply) else Reply(reply)))

            def send(self, body, status, headers):
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                for name, value in ({"content-length": len(data)} | (headers or {})).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_arguments):
                pass

        ThreadingHTTPServer.request_queue_size = 128
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def in_turn(*replies):
    """These replies, then the last one for ever."""
    waiting = list(replies)
    return lambda _request: waiting.pop(0) if waiting[1:] else waiting[0]


def completion(content, finish="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 900}}
    return {"choices": [{"message": {"content": text}, "finish_reason": finish}], "usage": usage}


def judging(points):
    """A judge that gives every dimension asked for `points(material)`."""

    def answer(request):
        asked = request["response_format"]["json_schema"]["schema"]["required"]
        score = points(json.loads(request["messages"][1]["content"]))
        return completion({name: {"reasoning": "because", "score": score} for name in asked})

    return answer
