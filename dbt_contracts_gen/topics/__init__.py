"""The schemas of Kafka topics: whether one can read what another wrote, and their registry."""
