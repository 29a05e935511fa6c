"""All SQL. Functions take a connection, and their callers decide what commits together."""
