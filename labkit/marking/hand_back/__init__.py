"""Handing back: the marked PDFs, the gradebook, and the totals in the school's own sheet."""
