select member_id, email, birth_date, plan, postal_code, enrolled_on
from {{ ref('stg_members') }}
