"""Serves a folder on localhost, opens its check.html in headless Chromium, and prints what that posts."""

import functools
import http.server
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time

TIMEOUT_SECONDS = 600
FLAGS = """--headless --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --disable-gpu-watchdog
    --enable-logging=stderr --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --disable-quic""".split()

posts = queue.Queue()


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_POST(self):
        posts.put((self.path, self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def follow(browser):
    """Prints the posts, and gives what went wrong, if anything."""
    deadline, failures = time.monotonic() + TIMEOUT_SECONDS, 0
    while time.monotonic() < deadline:
        try:
            path, text = posts.get(timeout=1)
        except queue.Empty:
            if browser.poll() is not None:
                return f"the browser ended with status {browser.returncode}"
            continue
        if path == "/done":
            return f"{failures} checks failed" if failures else None
        failures += path != "/passed"
        print(text, flush=True)
    return f"the page did not finish in {TIMEOUT_SECONDS} s"


def main(chromium, folder):
    handler = functools.partial(Handler, directory=folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # Chromium does not start as root with its sandbox on.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    page = f"http://127.0.0.1:{server.server_port}/check.html"
    log_path = os.path.join(folder, "chromium.log")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, open(log_path, "w") as log:
        command = [chromium, *FLAGS, *as_root, f"--user-data-dir={profile}", page]
        with subprocess.Popen(command, stdout=log, stderr=log) as browser:
            try:
                problem = follow(browser)
            finally:
                browser.terminate()
    return problem and f"error: {problem}; the browser's log is {log_path}"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
