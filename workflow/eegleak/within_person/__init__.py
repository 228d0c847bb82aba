"""The claims within a person: the next session, and the rest of the same one."""
