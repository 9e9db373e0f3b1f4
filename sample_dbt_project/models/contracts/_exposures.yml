# `dcg generate` keeps up what its `dcg` blocks list. Whatever you add stays yours.
version: 2

exposures:
  - name: finance_close
    type: application
    description: The month-end close, which books what was paid.
    owner:
      name: Finance
      email: finance@example.com
    depends_on: ["ref('fct_claims', v=2)"]
    config:
      meta:
        data_consumer:
          name: finance_close
          columns:
            fct_claims.v2: [claim_id, service_date, status, paid_amount_cents]
  - name: risk_scoring
    type: ml
    description: Trains the member risk score on the history of claims.
    owner:
      name: Machine Learning
      email: ml@example.com
    depends_on: ["ref('fct_claims')"]
    config:
      meta:
        data_consumer:
          name: risk_scoring
          columns:
            fct_claims: [member_id, diagnosis_code, adjudicated_at]
