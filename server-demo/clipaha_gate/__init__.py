"""A Clipaha login that a reverse proxy puts in front of any web application."""
