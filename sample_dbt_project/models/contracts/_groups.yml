# `dcg generate` keeps up what its `dcg` blocks list. Whatever you add stays yours.
version: 2

groups:
  - name: claims_analytics
    owner:
      name: Claims Analytics
      email: claims-analytics@example.com
    config:
      meta:
        dcg:
          format: 1
          checksum: a3a6bf43-f624d4e1
          wrote:
            entry: [name, owner.name, owner.email]
  - name: membership
    owner:
      name: Membership
      email: membership-data@example.com
    config:
      meta:
        dcg:
          format: 1
          checksum: a3a6bf43-b83fa28b
          wrote:
            entry: [name, owner.name, owner.email]
  - name: pharmacy
    owner:
      name: Pharmacy
      email: pharmacy-data@example.com
    config:
      meta:
        dcg:
          format: 1
          checksum: a3a6bf43-da298040
          wrote:
            entry: [name, owner.name, owner.email]
