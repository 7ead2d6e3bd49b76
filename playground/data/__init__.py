"""The data sets, their splits, and the way from a drawing or photo to a network's input."""
