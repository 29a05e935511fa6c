"""Puts the login and an app on a board, and manages the board's accounts. Runs on a computer."""
