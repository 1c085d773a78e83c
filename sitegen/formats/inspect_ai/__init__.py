"""Reading the logs of Inspect."""
