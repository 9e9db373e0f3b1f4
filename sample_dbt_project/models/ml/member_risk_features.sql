select
    member_id,
    count(claim_id) as claims,
    count(distinct diagnosis_code) as distinct_diagnoses,
    sum(paid_amount_cents) as paid_amount_cents,
    max(adjudicated_at) as last_claim_at
from {{ ref('fct_claims') }}
group by member_id
