"""Racing."""
