"""The live viewer: a page that draws what a local server, running the real engines, sends it."""
