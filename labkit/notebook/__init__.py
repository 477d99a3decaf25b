"""What runs in a notebook's kernel and page: the live panels and checks. It knows no lesson."""
