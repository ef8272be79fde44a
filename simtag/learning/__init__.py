"""What the methods and the analyser share: layers, optimisers and the chain decoder."""
