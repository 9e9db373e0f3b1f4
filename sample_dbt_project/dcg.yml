# Every setting is optional: see docs/reference/settings.md.
policy:
  extends: governance/policy.yml
