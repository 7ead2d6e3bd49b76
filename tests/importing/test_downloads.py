import hashlib
import random
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from playground.data import downloads
from playground.data.downloads import RemoteFile, download
from playground.errors import PlaygroundError

CONTENT = random.Random(0).randbytes(1_200_000)
HALF = len(CONTENT) // 2


class Site(ThreadingHTTPServer):
    """Serves one file. Half way it waits for `may_go_on`, and then may drop the connection."""

    content, content_type, knows_ranges, drops = CONTENT, "application/gzip", True, False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.ranges, self.may_go_on = [], threading.Event()
        self.may_go_on.set()
        url = f"http://127.0.0.1:{self.server_port}/set.gz"
        self.file = RemoteFile(url, len(CONTENT), hashlib.md5(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, wanted = self.server, self.headers["Range"]
        site.ranges.append(wanted)
        start = int(wanted[6:-1]) if wanted and site.knows_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Type", site.content_type)
        self.send_header("Content-Length", len(site.content) - start)
        self.end_headers()
        self.wfile.write(site.content[start:HALF])
        site.may_go_on.wait()
        if not site.drops:
            self.wfile.write(site.content[max(start, HALF) :])


@pytest.fixture
def site(home):
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_go_on.set()
        server.shutdown()


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


def drop_half_way(site):
    site.drops = True
    with pytest.raises(PlaygroundError, match="connection dropped"):
        download([site.file], print)
    site.drops = False


def test_a_download_reports_progress(site):
    shares = []
    download([site.file], shares.append)
    assert len(set(shares)) > 2 and shares == sorted(shares) and shares[-1] == 1
    assert site.file.path.read_bytes() == CONTENT and not site.file.partial.exists()


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_dropped_download_goes_on_from_where_it_stopped(site, knows_ranges):
    site.knows_ranges = knows_ranges
    drop_half_way(site)
    assert not site.file.path.exists()
    download([site.file], print)
    assert site.ranges == [None, f"bytes={HALF}-"] and site.file.path.read_bytes() == CONTENT


def test_a_sign_in_page_is_named_and_costs_nothing_of_what_has_arrived(site):
    drop_half_way(site)
    site.content, site.content_type, site.knows_ranges = b"Please sign in", "text/html", False
    with pytest.raises(PlaygroundError, match="sign-in page"):
        download([site.file], print)
    assert site.file.partial.read_bytes() == CONTENT[:HALF]


def test_a_damaged_download_is_not_kept(site):
    site.content = CONTENT[::-1]
    with pytest.raises(PlaygroundError, match="arrived damaged"):
        download([site.file], print)
    assert site.file.bytes_here == 0


def test_being_offline_is_explained(site):
    site.shutdown()
    site.server_close()
    with pytest.raises(PlaygroundError, match="Connect to the internet"):
        download([site.file], print)


def test_pages_share_one_download_in_the_background_and_can_start_it_again(site):
    files = [site.file]
    assert downloads.progress(files) is None
    site.may_go_on.clear()
    site.drops = True
    downloads.start(files)
    downloads.start(files)
    until(lambda: downloads.progress(files).share > 0.4)
    site.may_go_on.set()
    until(lambda: downloads.progress(files).error)
    assert "dropped" in str(downloads.progress(files).error) and len(site.ranges) == 1
    site.drops = False
    downloads.start(files)
    until(lambda: downloads.progress(files) is None)
    assert site.file.path.read_bytes() == CONTENT


def test_a_second_process_waits_for_the_first_ones_download(site):
    site.may_go_on.clear()
    downloads.start([site.file])
    until(lambda: site.file.bytes_here)
    script = f"from playground.data.downloads import *; download([{site.file!r}], print)"
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE) as other:
        share_while_waiting = other.stdout.readline()
        site.may_go_on.set()
        other.communicate()
    assert 0 < float(share_while_waiting) <= 0.5 and other.returncode == 0
    assert site.ranges == [None] and site.file.path.read_bytes() == CONTENT
