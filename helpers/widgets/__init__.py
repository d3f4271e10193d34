"""The lessons' widgets, one module each. Their logic is in Python, and `helpers.panel` gives them one look."""
