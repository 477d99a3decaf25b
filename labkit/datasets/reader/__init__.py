"""A file of the user's: bytes become cells, cells named columns, and columns samples."""
