format: 1
team: Machine Learning
contact: ml@example.com
approvers: ["@example/ml"]
type: ml
description: Trains the member risk score on the history of claims.
reads:
  - model: fct_claims
    columns: [member_id, diagnosis_code, adjudicated_at]
    needs:
      max_null_percent:
        member_id: 1
