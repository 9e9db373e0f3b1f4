# `dcg generate` keeps up what its `dcg` blocks list. Whatever you add stays yours.
version: 2

groups:
  - name: claims_analytics
    owner:
      name: Claims Analytics
      email: claims-analytics@example.com
  - name: membership
    owner:
      name: Membership
      email: membership-data@example.com
  - name: pharmacy
    owner:
      name: Pharmacy
      email: pharmacy-data@example.com
