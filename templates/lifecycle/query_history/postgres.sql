-- Postgres: since the statistics were last reset. Needs the pg_stat_statements extension, which
-- keeps no times, and a role in pg_read_all_stats.
select roles.rolname as user_name, statements.query as query_text
from pg_stat_statements as statements
inner join pg_roles as roles on roles.oid = statements.userid
where statements.query ilike '%<< table >>%'
