"""The tagging methods, their options, and the Model that holds one."""
