"""Users' tables, as people type and save them."""
