"""The singing voice: acoustic model, vocoder, training and sampling."""
