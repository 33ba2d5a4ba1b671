"""The one loop that feeds outputs, and the one place that writes them."""
