from playground.ui import evaluation, shown

evaluation.matrix(shown.header("Evaluate"))
