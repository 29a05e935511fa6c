"""What `clipaha.flask` is made of."""
