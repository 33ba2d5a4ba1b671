"""The live viewer: a web page that draws what a local server, running the real engines, sends it.

The page shows one world, or two side by side under different rules. Each has a pane, numbered 0
or 1. A message from the page passes down through these modules:

- `server` receives it over a WebSocket, and `commands` checks it.
- `session` has a handler for each command, and builds the reply.
- `editor` holds the drawing tools, which use the pure functions in `world_edits` and `selection`.
- `history` records each change, so that it can be undone.
- `timeline` runs the worlds forwards and back, at the pace that `player` sets.

`frames`, `rule_facts` and `exports` make what is sent back. The page itself is in page/, and
starts at main.js.
"""
