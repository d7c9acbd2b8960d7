"""DiffSinger: from a score to a mel spectrogram. Tensors are (batch, time, channels) throughout."""
