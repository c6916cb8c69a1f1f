"""From markup to words, stems and repost fingerprints."""
