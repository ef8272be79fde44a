"""The server behind the annotation page."""
