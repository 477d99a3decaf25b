"""Collecting the work: reading the files, and finding whose each is and which copy counts."""
