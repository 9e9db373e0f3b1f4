"""What an edit did to the queries of a project: the one owner of that question."""
