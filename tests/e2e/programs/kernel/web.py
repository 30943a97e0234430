"""A server and its client, in one process."""

import http.server
import threading
import urllib.request


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode() * 100000)

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    def server_bind(self):
        """The usual one would ask a name server what the host is called."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


server = Server(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for page in ("/one", "/other"):
    with opener.open(f"http://127.0.0.1:{server.server_port}{page}") as answer:
        print(answer.status, len(answer.read()))
