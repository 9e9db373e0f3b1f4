-- BigQuery: the last 30 days, of jobs run in this project. Change the region to your own.
select user_email as user_name, creation_time as start_time, query as query_text
from `region-us`.INFORMATION_SCHEMA.JOBS_BY_PROJECT
where creation_time >= timestamp_sub(current_timestamp(), interval 30 day)
  and job_type = 'QUERY'
  and error_result is null
  and lower(query) like '%<< table >>%'
