"""What any part may need: errors, limits, safe files, plugins, and sharing out work."""
