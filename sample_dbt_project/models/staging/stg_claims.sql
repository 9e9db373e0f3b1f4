select
    claim_id,
    member_id,
    service_date,
    diagnosis_code,
    lower(status) as status,
    billed_amount,
    paid_amount,
    adjudicated_at,
    -- The seed stands in for a feed that lands every four hours.
    time_bucket(interval 4 hours, current_timestamp, 'UTC') as loaded_at
from {{ ref('raw_claims') }}
