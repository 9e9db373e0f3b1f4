"""Small inputs on which the two branches of a model give different results."""
