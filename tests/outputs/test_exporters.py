"""What a plugin's exporter is given."""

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
