"""Reading a student's notebook, exporting it as a document, and handing it in."""
