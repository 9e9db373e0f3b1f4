"""Rules about a team's own policy, its consumers and its waivers."""
