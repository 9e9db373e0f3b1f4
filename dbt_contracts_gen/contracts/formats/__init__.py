"""The two contract formats, and the parts that they share."""
