"""Our model to the two contract standards, such that our readers get the same model back."""
