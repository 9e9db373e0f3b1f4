# The minimum for every domain. A project's dcg.yml can add to it, and cannot take from it.
format: 1
require: [owner, contact, descriptions, key, measurable-slas, pii-classification]
namespaces:
  "*claims*": Claims Analytics
max_live_versions: 3
approvers: ["@example/data-governance"]
