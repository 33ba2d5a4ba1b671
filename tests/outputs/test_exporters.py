"""What a plugin's exporter is given, and what it may do."""

from pathlib import Path

import cellauto as ca
from cellauto import plugin
from cellauto._support.registry import EXPORTERS


def test_an_exporter_reads_its_options_and_colours(monkeypatch, here):
    class Notes(plugin.Sink):
        def add(self, patterns):
            take = self.take
            take.path.write_text(f"{take.options.fps} {take.colours().tolist()} {take.captions}")

    monkeypatch.setitem(vars(EXPORTERS), "_plugins", {"note": Notes})
    ca.Simulation("glider").animate("a.note", 1, fps=7, palette=["red", "blue"])
    assert Path("a.note").read_text() == "7.0 [[255, 0, 0], [0, 0, 255]] ()"


def test_an_exporter_may_have_attributes_and_methods_of_any_likely_name(monkeypatch, here):
    class Notes(plugin.Sink):
        source = options = file = accepts = property(lambda self: "mine")

        def begin(self):
            raise AssertionError("only the plugin itself may call this")

        previews = needs_extent = lighter = begin

        def add(self, patterns):
            self.take.path.write_text(self.source)

    monkeypatch.setitem(vars(EXPORTERS), "_plugins", {"note": Notes})
    ca.Simulation("glider").animate("a.note", 1)
    assert Path("a.note").read_text() == "mine"


def test_an_exporter_replaces_ours_with_no_recipe_but_not_for_plots(monkeypatch, here):
    class Mine(plugin.Sink):
        def add(self, patterns):
            self.take.path.write_text("mine")

    monkeypatch.setitem(vars(EXPORTERS), "_plugins", {"png": Mine})
    ca.Simulation("glider").animate("a.png", 1, fps=3)
    ca.Simulation("glider").animate("b.png", 1, plot="population")
    assert Path("a.png").read_text() == "mine"
    assert Path("b.png").read_bytes().startswith(b"\x89PNG")


def test_an_exporter_can_ask_for_the_extent_of_the_run(monkeypatch, here):
    class Extents(plugin.Sink):
        def needs_run_extent(self):
            return True

        def prepare_for_run(self, extent):
            self.take.path.write_text(str(tuple(extent.box)))

        def add(self, patterns):
            pass

    monkeypatch.setitem(vars(EXPORTERS), "_plugins", {"note": Extents})
    ca.Simulation("glider").animate("a.note", 8)
    assert Path("a.note").read_text() == "(0, 0, 5, 5)"
