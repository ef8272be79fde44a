"""An LSTM stacked on the CRF."""
