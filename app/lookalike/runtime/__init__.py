"""Tasks, publishing a model, and the snapshot that queries read."""
