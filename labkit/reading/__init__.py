"""A notebook read as a student's work, and what is required of it."""
