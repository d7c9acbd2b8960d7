"""What the separators and the singer models share: the training loop, crops, augmentation and the model folder."""
