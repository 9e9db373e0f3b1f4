select
    cast(date_trunc('month', claims.service_date) as date) as service_month,
    members.plan,
    count(claims.claim_id) as claims,
    sum(claims.paid_amount_cents) as paid_amount_cents
from {{ ref('fct_claims', v=2) }} as claims
inner join {{ ref('dim_members') }} as members on members.member_id = claims.member_id
where claims.status <> 'denied'
group by 1, 2
