"""What every client and server must agree on: the twin of lib/scheme/."""
