select
    claim_id,
    member_id,
    service_date,
    diagnosis_code,
    status,
    cast(paid_amount * 100 as bigint) as paid_amount_cents,
    adjudicated_at,
    loaded_at
from {{ ref('stg_claims') }}
