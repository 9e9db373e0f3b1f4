-- Databricks: the last 30 days, on SQL warehouses and serverless compute.
select executed_by as user_name, start_time, statement_text as query_text
from system.query.history
where start_time >= current_timestamp() - interval 30 days
  and execution_status = 'FINISHED'
  and statement_text ilike '%<< table >>%'
