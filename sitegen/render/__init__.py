"""From evidence to text: what is published, and each format."""
