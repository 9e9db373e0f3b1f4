select order_id, member_id, status, days_supply, copay, ordered_at, shipped_at
from {{ ref('raw_orders') }}
