"""Films, plots and web pages that show the results of comparisons, sweeps and searches.

Each page's module gathers plain values, and `pages` fills a template in `web/` with them.
"""
