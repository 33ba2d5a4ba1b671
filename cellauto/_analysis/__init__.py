"""Judging rules: their verdicts on soups, and searches for what lives in them."""
