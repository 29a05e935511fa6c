"""A complete site that signs its users in with Clipaha, and the first user of `clipaha.flask`."""
