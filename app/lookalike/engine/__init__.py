"""From documents to weights, vectors, clusters and labels."""
