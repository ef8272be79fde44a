"""The trainable layer that the CRF, the LSTM and the morphological analyser all stand on."""
