"""Topics, the map, trends and groups."""
