"""Marking: rubrics, the marks in the ledger, their totals, and the doubts that hold them back."""
