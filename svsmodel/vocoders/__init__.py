"""From a mel spectrogram and F0 to a waveform."""
