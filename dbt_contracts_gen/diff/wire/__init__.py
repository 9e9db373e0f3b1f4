"""Two schemas of a topic: can one read what the other wrote?"""
