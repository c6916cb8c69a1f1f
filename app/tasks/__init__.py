"""Background work: leased from the database, run in child processes."""
