"""The engine that picks an engine."""

from cellauto._engines.simd.engine import objection, start

__all__ = ["objection", "start"]
