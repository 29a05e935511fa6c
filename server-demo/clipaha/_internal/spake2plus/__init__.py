"""The server's half of SPAKE2+ (RFC 9383)."""
