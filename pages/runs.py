from playground.ui.views.runs import model_upload, race, table
from playground.ui.widgets import comparison, run_picker
from playground.ui.widgets.controls import switch

with run_picker.heading("Runs"):
    view = switch("View", "runs-view", ["All runs", "Race", "Import a model"])

if view == "Race":
    race.race()
elif view == "Import a model":
    model_upload.importer()
elif runs := table.actions(table.table()):
    comparison.compare(runs)
