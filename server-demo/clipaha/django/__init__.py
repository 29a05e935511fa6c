"""Clipaha for Django. The credential is "the password" and the record is "the hash".

So Django's own forms, views and backends carry both unchanged. `hashers` is where they meet,
`saves` and `logins` do what needs the user, and `pages` writes the markup.
"""
