"""Reads and judges the user table of a site that is moving to Clipaha."""
