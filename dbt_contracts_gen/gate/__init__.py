"""`dcg check`: read both sides, compare, judge, trace, weigh and sign off."""
