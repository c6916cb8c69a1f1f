"""The live index, filters, ranking and taste profiles."""
