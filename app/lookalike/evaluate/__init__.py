"""Measuring lists: against labels and feedback before launch, and by their clicks after it."""
