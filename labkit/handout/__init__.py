"""A course folder: giving it to a student, packing a teacher's own, and correcting it later."""
