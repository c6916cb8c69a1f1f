"""A query, stage by stage: candidates, likeness, preferences, selection. Start at `ranking`."""
