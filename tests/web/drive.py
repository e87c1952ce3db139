"""Serves a folder on localhost, opens its check.html in a headless browser, and prints what that posts.

usage: drive.py chromium|firefox PROGRAM FOLDER SUITE...
"""

import functools
import http.server
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time

import browsers

TIMEOUT_SECONDS = 600
COMMANDS = {"chromium": browsers.chromium, "firefox": browsers.firefox}
# The others may lack them.
BROWSERS_WITH_SUBGROUPS = ["chromium"]

posts = queue.Queue()


class Handler(http.server.SimpleHTTPRequestHandler):
    def parse_request(self):
        """Refuses the requests that a browser makes of this server as its proxy, which name a host."""
        if not super().parse_request():
            return False
        if not self.path.startswith("/"):
            self.send_error(403)
            return False
        return True

    def do_POST(self):
        posts.put((self.path, self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def follow(browser):
    """Prints the posts, and gives what went wrong, if anything."""
    deadline, checks, failures = time.monotonic() + TIMEOUT_SECONDS, 0, 0
    while time.monotonic() < deadline:
        try:
            path, text = posts.get(timeout=1)
        except queue.Empty:
            if browser.poll() is not None:
                return f"the browser ended with status {browser.returncode}"
            continue
        if path == "/done":
            if checks == 0:
                return "no check ran"
            return f"{failures} checks failed" if failures else None
        checks += 1
        failures += path != "/passed"
        print(text, flush=True)
    return f"the page did not finish in {TIMEOUT_SECONDS} s"


def main(kind, program, folder, *suites):
    handler = functools.partial(Handler, directory=folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    query = [f"suite={suite}" for suite in suites]
    if kind in BROWSERS_WITH_SUBGROUPS:
        query.append("subgroups")
    page = f"http://127.0.0.1:{server.server_port}/check.html?{'&'.join(query)}"
    log_path = os.path.join(folder, f"{kind}.log")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, open(log_path, "w") as log:
        command = [*COMMANDS[kind](program, profile, server.server_address), page]
        with subprocess.Popen(command, stdout=log, stderr=log) as browser:
            try:
                problem = follow(browser)
            finally:
                browser.terminate()
    return problem and f"error: {problem}; the browser's log is {log_path}"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
