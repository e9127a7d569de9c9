"""Lays a Figure out on a page, once, as plain shapes that the window and the export both paint."""
