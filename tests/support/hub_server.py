"""A loopback server that speaks as much of the Hub's protocol as huggingface_hub needs to publish."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c0ffee" + "0" * 34


@dataclass
class Repo:
    private: bool = False
    files: dict = field(default_factory=dict)
    # The files of each pull request.
    pulls: list = field(default_factory=list)
    created_with: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def find(self, path):
        name = re.match(r"(?:/api/\w+s|/datasets|/spaces)?/([^/]+/[^/]+)", path)
        repo = self.server.repos.get(name and name[1])
        if repo is None:
            self.reply(404, {"error": "Repository not found"}, X_Error_Code="RepoNotFound")
        return (name[1], repo, path[name.end() :]) if repo else (None, None, None)

    def do_GET(self):
        name, repo, rest = self.find(unquote(urlsplit(self.path).path))
        if repo is None:
            return
        if rest.startswith("/tree/"):
            self.reply(200, [{"type": "file", "path": path, "size": 1, "oid": COMMIT} for path in repo.files])
        elif not rest.startswith("/resolve/"):
            self.reply(200, {"id": name, "sha": COMMIT, "private": repo.private})
        elif (content := repo.files.get(rest.split("/", 3)[3])) is None:
            self.reply(404, {"error": "Entry not found"}, X_Error_Code="EntryNotFound")
        else:
            self.reply(200, content, X_Repo_Commit=COMMIT, ETag=f'"{hashlib.sha1(content).hexdigest()}"')

    do_HEAD = do_GET

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        url = urlsplit(self.path)
        if url.path == "/api/validate-yaml":
            return self.reply(200, {})
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            return self.reply(401, {"error": "Invalid credentials in Authorization header"})
        if url.path == "/api/repos/create":
            return self.create(json.loads(body))
        name, repo, rest = self.find(url.path)
        if repo and rest.startswith("/preupload/"):
            files = json.loads(body)["files"]
            modes = [{"path": file["path"], "uploadMode": "regular", "shouldIgnore": False} for file in files]
            return self.reply(200, {"files": modes})
        return repo and self.commit(name, repo, body, pull="create_pr=1" in url.query)

    def create(self, request):
        name = f"{request['organization']}/{request['name']}"
        status = 409 if name in self.server.repos else 200
        private = request.get("visibility") == "private"
        self.server.repos.setdefault(name, Repo(private, created_with=request))
        self.reply(status, {"url": f"{self.server.url}/{request['type']}s/{name}"})

    def commit(self, name, repo, body, pull):
        files = {} if pull else repo.files
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        answer = {"commitUrl": f"{self.server.url}/{name}/commit/{COMMIT}", "commitOid": COMMIT}
        if pull:
            repo.pulls.append(files)
            answer["pullRequestUrl"] = f"{self.server.url}/{name}/discussions/{len(repo.pulls)}"
        self.reply(200, answer)


@contextmanager
def hub_server(token):
    """Yields the server, which has `url` and `repos` by name."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.token, server.repos, server.url = token, {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
