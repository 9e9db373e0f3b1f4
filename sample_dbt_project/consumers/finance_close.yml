format: 1
team: Finance
contact: finance@example.com
approvers: ["@example/finance"]
description: The month-end close, which books what was paid.
reads:
  - model: fct_claims
    version: 2
    columns: [claim_id, service_date, status, paid_amount_cents]
    needs:
      freshness: 24h
      allowed_values:
        status: [paid, partially_paid, denied]
