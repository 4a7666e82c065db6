"""An owner's booking webhook, on loopback. It acts once for each idempotency key."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        receiver.requests.append((self.headers, body))
        receiver.acted.setdefault(self.headers["Idempotency-Key"], json.loads(body))
        if receiver.answering.is_set():
            self.send_response(receiver.status)
            self.end_headers()
            self.wfile.write(receiver.reply)
        else:
            receiver.answering.wait()

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/bookings?key=hush"
        self.requests, self.acted = [], {}
        self.status, self.reply = 200, b'{"reference": "R-1"}'
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.answering.set()
        self.shutdown()
        self.server_close()
