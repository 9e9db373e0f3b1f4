"""Our model to other formats. No I/O."""
