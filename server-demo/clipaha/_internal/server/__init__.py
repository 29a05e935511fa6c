"""What a server does with a login, in any framework: the twin of lib/server/."""
