"""Text as arrays: strings, normalisation, tokens and sentences."""
