"""The default method: a linear-chain CRF over the features of a window of words."""
