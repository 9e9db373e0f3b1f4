"""Our model to other formats."""
