"""The long random walk: python -m benchmarks.walk [MOVES] [SEED]"""

import sys
import tempfile

from playwright.sync_api import sync_playwright

from benchmarks.common import header, row
from tests import chromium
from tests.browser.driving import serving, watched
from tests.browser.walk import Walk


def main(moves=2000, seed=0):
    with (
        tempfile.TemporaryDirectory() as home,
        tempfile.TemporaryFile("w+") as log,
        sync_playwright() as playwright,
        serving(home, stderr=log) as server,
    ):
        browser = playwright.chromium.launch(executable_path=chromium.find(), args=chromium.FLAGS)
        faults, screen = [], {"width": 1366, "height": 768}
        # Windows, since the browser slows a tab that is behind another to a frame a second.
        tabs = [watched(browser.new_page(viewport=screen), faults) for _ in range(2)]
        walk = Walk(server, tabs, seed)
        walk.faults = faults
        while walk.moves < moves:
            known = len(faults)
            walk.take(min(walk.moves + 50, moves))
            print(walk.moves, *faults[known:], sep="\n  ", file=sys.stderr, flush=True)
        log.seek(0)
        if "Traceback" in (printed := log.read()):
            faults.append(printed)
            print(printed, file=sys.stderr)
    header("What", "Count")
    for name, count in (*sorted(walk.done.items()), ("Moves", walk.moves), ("Faults", len(faults))):
        row(name, count)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
