"""Measuring what rules and patterns do."""
