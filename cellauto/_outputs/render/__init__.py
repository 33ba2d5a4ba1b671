"""Drawing: films, stills and plots.

`film.FilmSink` makes whole frames, and `gif`, `mp4`, `webp`, `png` and `vector` write them. Each
world in a frame has a scene (`scenes`, set up by `framing`): its `camera` chooses the view, and
its `painter` colours the cells. `layout` places the panels and the text. Plots are separate, and
matplotlib draws them (`charts`).

Two terms are used throughout. A *tile* is a cell as drawn: a square, a hexagon or a triangle of
the lattice. *Paper* is the background colour, and *ink* is whatever is drawn on it.
"""
