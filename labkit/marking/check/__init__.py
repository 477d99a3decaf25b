"""Checking the work: records against their weights, code against the checks, and copying."""
