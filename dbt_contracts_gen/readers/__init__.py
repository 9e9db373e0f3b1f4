"""Files in, model out. Raw dictionaries stop here."""
