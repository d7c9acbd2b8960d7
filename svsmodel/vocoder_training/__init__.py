"""Training HiFi-GAN."""
