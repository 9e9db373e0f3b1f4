select
    member_id,
    lower(email) as email,
    birth_date,
    lower(plan_code) as plan,
    postal_code,
    enrolled_on
from {{ ref('raw_members') }}
