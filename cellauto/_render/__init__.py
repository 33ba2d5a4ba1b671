"""Turning runs into pictures, films, tables and plots, a frame at a time."""
