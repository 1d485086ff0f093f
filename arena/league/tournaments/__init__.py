"""Swiss and knockout tournaments, as pure functions of the matches so far."""
