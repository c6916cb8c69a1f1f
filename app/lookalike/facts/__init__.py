"""What an ad says of its level, place, pay and language."""
