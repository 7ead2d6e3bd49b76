from playground.ui import comparing, model_import, racing, run_table, shown
from playground.ui.form import switch

with shown.heading("Runs"):
    view = switch("View", "runs-view", ["All runs", "Race", "Import a model"])

if view == "Race":
    racing.race()
elif view == "Import a model":
    model_import.importer()
elif runs := run_table.actions(run_table.table()):
    comparing.compare(runs)
