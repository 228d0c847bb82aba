"""Where data comes from: each source yields a manifest of recordings, or a window table."""
