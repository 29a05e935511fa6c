"""The `clipaha` command. Its options are public, its modules are not."""
