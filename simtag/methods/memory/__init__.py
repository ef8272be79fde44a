"""Memory-based tagging."""
