"""Grade a class's notebooks with the instructor's own checks. This is no sandbox."""
