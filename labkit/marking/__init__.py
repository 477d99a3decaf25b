"""The teacher's side: the gradebook, the marking pages and the marked reports."""
