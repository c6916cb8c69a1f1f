"""The use cases, written once for the API and the command line."""
