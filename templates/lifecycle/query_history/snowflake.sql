-- Snowflake: the last 30 days. Needs a role that may read the SNOWFLAKE database.
select user_name, start_time, query_text
from snowflake.account_usage.query_history
where start_time >= dateadd(day, -30, current_timestamp())
  and execution_status = 'SUCCESS'
  and query_text ilike '%<< table >>%'
