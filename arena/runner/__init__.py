"""Runs a match or a league: joins the schedule, the server and the workers, and alone records results."""
