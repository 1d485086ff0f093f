"""One match: its seeds, its referee, its clocks and its result. Nothing here touches a socket."""
