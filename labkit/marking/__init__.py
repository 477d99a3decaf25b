"""The teacher's side: whose work each file is, the marking page, the gradebook and the PDFs."""
