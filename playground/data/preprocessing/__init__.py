"""From a drawing or photo to digits as a network knows them: paper, then grouping, then framing."""
