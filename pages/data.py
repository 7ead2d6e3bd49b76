from playground.ui import adding, making, samples, shown
from playground.ui.form import switch

VIEWS = {
    "Look": samples.look,
    "Add from files": adding.from_files,
    "Draw your own": making.draw_samples,
    "Click points": making.click_points,
}

with shown.heading("Data"):
    view = switch("View", "data-view", list(VIEWS))
VIEWS[view]()
