"""The program through which the Clipaha extension reaches a password manager."""
