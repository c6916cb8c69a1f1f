"""Profiles of groups of documents, and their clusterings."""
