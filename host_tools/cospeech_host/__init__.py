"""What runs on the laptop: synthesis, previews, packaging, deployment and the virtual Pepper."""
