select
    claim_id,
    member_id,
    service_date,
    diagnosis_code,
    status,
    cast(paid_amount as double) as paid_amount,
    adjudicated_at,
    loaded_at
from {{ ref('stg_claims') }}
