"""The report's panel in which a student diagnoses and cures failed trainings."""
