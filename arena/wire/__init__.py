"""The protocol as the server and the client both use it."""
