from playground.ui.views.data import browse, by_hand, upload
from playground.ui.widgets import run_picker
from playground.ui.widgets.controls import switch

VIEWS = {
    "Look": browse.look,
    "Add from files": upload.from_files,
    "Draw your own": by_hand.draw_samples,
    "Click points": by_hand.click_points,
}

with run_picker.heading("Data"):
    view = switch("View", "data-view", list(VIEWS))
VIEWS[view]()
