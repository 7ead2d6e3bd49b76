"""A browser without the drawing: it says to the server just what a real one says.

Thirty real browsers would not fit on the two cores that the server is being measured on.
"""

import json
from contextlib import closing
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Visitor:
    """One person's cookies."""

    def __init__(self, server):
        self.port, self.cookie = server.port, ""

    def fetch(self, path, form=None, method=None, body=None, **headers):
        """The status, the headers and the body."""
        headers |= {"Cookie": self.cookie, "Content-Type": "application/x-www-form-urlencoded"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            body = urlencode(form) if form else body
            connection.request(method or ("POST" if form else "GET"), path, body, headers)
            response = connection.getresponse()
            if key := SimpleCookie(response.headers.get("Set-Cookie", "")).get("playground-key"):
                self.cookie = f"{key.key}={key.value}"
            return response.status, response.headers, response.read().decode()

    def send_photo(self, content, card):
        path = f"/photos?{urlencode({'card': card, 'batch': card})}"
        return self.fetch(path, method="PUT", body=content)[0]

    def join(self, code, nickname):
        status, _, body = self.fetch("/join", {"code": code, "nickname": nickname})
        assert status == 303, body
        return self

    def open(self, page="", query=None):
        return Tab(self, page, urlencode(query or {}))


class Tab:
    def __init__(self, visitor, page, query):
        self._visitor, self._page, self._query = visitor, page, query
        self._socket = connect(
            f"ws://127.0.0.1:{visitor.port}/_stcore/stream",
            subprotocols=["streamlit"],
            additional_headers={"Cookie": visitor.cookie},
            proxy=None,
            max_size=None,
            open_timeout=120,
            ping_interval=None,
        )
        self.run()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()

    def run(self, **widget):
        """Run the page's script, with one widget changed, and read all that it draws."""
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.page_name = self._query, self._page
        if widget:
            message.rerun_script.widget_states.widgets.add(**widget)
        self._socket.send(message.SerializeToString())
        self.elements = []
        while True:
            answer = ForwardMsg.FromString(self._socket.recv(120))
            if answer.HasField("new_session"):
                self.elements = []
            elif kind := answer.delta.new_element.WhichOneof("type"):
                self.elements.append((kind, getattr(answer.delta.new_element, kind)))
            elif answer.HasField("script_finished") and not answer.script_finished:
                break
        data = [json.loads(each.json) for each in self.of("bidi_component") if each.json]
        self.panels = {each["panel"]: each["content"] for each in data if "panel" in each}
        self.feed = next((each for each in data if "url" in each), None)
        return self

    def of(self, kind):
        return [element for own, element in self.elements if own == kind]

    @property
    def errors(self):
        alerts = [each.body for each in self.of("alert") if each.format == each.ERROR]
        return alerts + [each.body for each in self.of("toast") if "error" in each.icon]

    def id_of(self, kind, label):
        (found,) = (each for each in self.of(kind) if each.label == label)
        return found.id

    def press(self, label):
        return self.run(id=self.id_of("button", label), trigger_value=True)

    def choose(self, option):
        (group,) = (g for g in self.of("button_group") if option in [o.content for o in g.options])
        return self.run(id=group.id, string_array_value={"data": [option]})

    def draw(self, points):
        (pad,) = (each for each in self.of("bidi_component") if "canvas" in each.component_name)
        path = [["L" if number else "M", *point] for number, point in enumerate(points)]
        drawing = {"raw": {"objects": [{"path": path, "strokeWidth": 18}]}, "data": None}
        return self.run(id=pad.id, json_value=json.dumps({"drawing": drawing}))

    def follow(self):
        """Ask for fresh pictures once, as static/feed.js does."""
        status, _, body = self._visitor.fetch(f"/{self.feed['url']}")
        assert status == 200, body
        news = json.loads(body)
        self.panels |= news.get("panels", {})
        self.seconds = news.get("seconds", 0.25)  # before it asks again
        return self.run() if news.get("rerun") else self
