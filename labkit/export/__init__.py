"""A student's work as a PDF, a Word file or HTML."""
