"""Lookalike: similar job ads, clusters and market analysis."""
