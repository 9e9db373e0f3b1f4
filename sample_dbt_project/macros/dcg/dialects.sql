{# Written by `dcg generate`, which replaces any edit. Checksum: 6a324be5 -#}
{# Each warehouse's way to say a few things. #}

{% macro dcg_formats() -%} {{ return({
    "email": "^[^@ ]+@[^@ .]+([.][^@ .]+)+$",
    "uuid": "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$",
    "uri": "^[A-Za-z][A-Za-z0-9+.-]*:[^ ]+$",
    "url": "^[A-Za-z][A-Za-z0-9+.-]*://[^ ]+$",
    "hostname": "^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?([.][A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?)*[.]?$",
    "ipv4": "^((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])[.]){3}(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])$",
    "ipv6": "^(([0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|([0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4}){0,6})?::([0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4}){0,6})?|([0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4}){0,6})?::?([0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4}){0,6})?:?((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])[.]){3}(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]))$",
    "date": "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])$",
    "yyyy-mm-dd": "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])$",
    "time": "^([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?([Zz]|[+-][0-9]{2}:?[0-9]{2})?$",
    "date-time": "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])[Tt ]([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?([Zz]|[+-][0-9]{2}:?[0-9]{2})?$",
    "byte": "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
}) }} {%- endmacro %}

{% macro dcg_sql_matches(value, pattern) -%} {{ return(adapter.dispatch('dcg_sql_matches')(value, pattern)) }} {%- endmacro %}
{% macro default__dcg_sql_matches(value, pattern) -%} cast({{ value }} as text) ~ {{ pattern }} {%- endmacro %}
{% macro duckdb__dcg_sql_matches(value, pattern) -%} regexp_matches(cast({{ value }} as varchar), {{ pattern }}) {%- endmacro %}
{% macro snowflake__dcg_sql_matches(value, pattern) -%} regexp_instr(cast({{ value }} as varchar), {{ pattern }}) > 0 {%- endmacro %}
{% macro bigquery__dcg_sql_matches(value, pattern) -%} regexp_contains(cast({{ value }} as string), {{ pattern }}) {%- endmacro %}
{% macro databricks__dcg_sql_matches(value, pattern) -%} cast({{ value }} as string) rlike {{ pattern }} {%- endmacro %}
{% macro spark__dcg_sql_matches(value, pattern) -%} cast({{ value }} as string) rlike {{ pattern }} {%- endmacro %}
{% macro redshift__dcg_sql_matches(value, pattern) -%} regexp_instr(cast({{ value }} as varchar(max)), {{ pattern }}, 1, 1, 0, 'p') > 0 {%- endmacro %}
{% macro trino__dcg_sql_matches(value, pattern) -%} regexp_like(cast({{ value }} as varchar), {{ pattern }}) {%- endmacro %}
{% macro athena__dcg_sql_matches(value, pattern) -%} regexp_like(cast({{ value }} as varchar), {{ pattern }}) {%- endmacro %}
{% macro clickhouse__dcg_sql_matches(value, pattern) -%} match(toString({{ value }}), {{ pattern }}) {%- endmacro %}
{% macro sqlserver__dcg_sql_matches(value, pattern) -%} {{ exceptions.raise_compiler_error('This warehouse has no regular expressions.') }} {%- endmacro %}
{% macro fabric__dcg_sql_matches(value, pattern) -%} {{ exceptions.raise_compiler_error('This warehouse has no regular expressions.') }} {%- endmacro %}

{% macro dcg_sql_length(value) -%} {{ return(adapter.dispatch('dcg_sql_length')(value)) }} {%- endmacro %}
{% macro default__dcg_sql_length(value) -%} length({{ value }}) {%- endmacro %}
{% macro databricks__dcg_sql_length(value) -%} length({{ value }}) {%- endmacro %}
{% macro redshift__dcg_sql_length(value) -%} length({{ value }}) {%- endmacro %}
{% macro clickhouse__dcg_sql_length(value) -%} lengthUTF8({{ value }}) {%- endmacro %}
{% macro sqlserver__dcg_sql_length(value) -%} (len({{ value }} + 'x') - 1) {%- endmacro %}
{% macro fabric__dcg_sql_length(value) -%} (len({{ value }} + 'x') - 1) {%- endmacro %}

{% macro dcg_sql_remainder(value, divisor) -%} {{ return(adapter.dispatch('dcg_sql_remainder')(value, divisor)) }} {%- endmacro %}
{% macro default__dcg_sql_remainder(value, divisor) -%} mod(cast({{ value }} as numeric), {{ divisor }}) {%- endmacro %}
{% macro duckdb__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro snowflake__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro bigquery__dcg_sql_remainder(value, divisor) -%} mod(cast({{ value }} as bignumeric), cast('{{ divisor }}' as bignumeric)) {%- endmacro %}
{% macro databricks__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro spark__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro redshift__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro trino__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro athena__dcg_sql_remainder(value, divisor) -%} mod({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro clickhouse__dcg_sql_remainder(value, divisor) -%} modulo({{ value }}, {{ divisor }}) {%- endmacro %}
{% macro sqlserver__dcg_sql_remainder(value, divisor) -%} ({{ value }} % {{ divisor }}) {%- endmacro %}
{% macro fabric__dcg_sql_remainder(value, divisor) -%} ({{ value }} % {{ divisor }}) {%- endmacro %}

{% macro dcg_sql_ago(seconds) -%} {{ return(adapter.dispatch('dcg_sql_ago')(seconds)) }} {%- endmacro %}
{% macro default__dcg_sql_ago(seconds) -%} current_timestamp - {{ seconds }} * interval '1 second' {%- endmacro %}
{% macro duckdb__dcg_sql_ago(seconds) -%} current_timestamp - to_seconds({{ seconds }}) {%- endmacro %}
{% macro snowflake__dcg_sql_ago(seconds) -%} dateadd(second, -{{ seconds }}, current_timestamp()) {%- endmacro %}
{% macro bigquery__dcg_sql_ago(seconds) -%} timestamp_sub(current_timestamp(), interval {{ seconds }} second) {%- endmacro %}
{% macro databricks__dcg_sql_ago(seconds) -%} current_timestamp() - interval '{{ seconds }}' second {%- endmacro %}
{% macro spark__dcg_sql_ago(seconds) -%} current_timestamp() - interval '{{ seconds }}' second {%- endmacro %}
{% macro redshift__dcg_sql_ago(seconds) -%} dateadd(second, -{{ seconds }}, getdate()) {%- endmacro %}
{% macro trino__dcg_sql_ago(seconds) -%} date_add('second', -{{ seconds }}, current_timestamp) {%- endmacro %}
{% macro athena__dcg_sql_ago(seconds) -%} date_add('second', -{{ seconds }}, current_timestamp) {%- endmacro %}
{% macro clickhouse__dcg_sql_ago(seconds) -%} subtractSeconds(now64(6), {{ seconds }}) {%- endmacro %}
{% macro sqlserver__dcg_sql_ago(seconds) -%} dateadd(second, -{{ seconds }}, sysdatetimeoffset()) {%- endmacro %}
{% macro fabric__dcg_sql_ago(seconds) -%} dateadd(second, -{{ seconds }}, sysdatetimeoffset()) {%- endmacro %}

{% macro dcg_sql_wall_clock(instant, zone) -%} {{ return(adapter.dispatch('dcg_sql_wall_clock')(instant, zone)) }} {%- endmacro %}
{% macro default__dcg_sql_wall_clock(instant, zone) -%} timezone({{ zone }}, {{ instant }}) {%- endmacro %}
{% macro snowflake__dcg_sql_wall_clock(instant, zone) -%} cast(convert_timezone({{ zone }}, {{ instant }}) as timestamp_ntz) {%- endmacro %}
{% macro bigquery__dcg_sql_wall_clock(instant, zone) -%} datetime({{ instant }}, {{ zone }}) {%- endmacro %}
{% macro databricks__dcg_sql_wall_clock(instant, zone) -%} convert_timezone({{ zone }}, cast({{ instant }} as timestamp_ntz)) {%- endmacro %}
{% macro spark__dcg_sql_wall_clock(instant, zone) -%} convert_timezone({{ zone }}, cast({{ instant }} as timestamp_ntz)) {%- endmacro %}
{% macro redshift__dcg_sql_wall_clock(instant, zone) -%} convert_timezone({{ zone }}, {{ instant }}) {%- endmacro %}
{% macro trino__dcg_sql_wall_clock(instant, zone) -%} cast(at_timezone({{ instant }}, {{ zone }}) as timestamp) {%- endmacro %}
{% macro athena__dcg_sql_wall_clock(instant, zone) -%} cast(at_timezone({{ instant }}, {{ zone }}) as timestamp) {%- endmacro %}
{% macro clickhouse__dcg_sql_wall_clock(instant, zone) -%} toTimeZone({{ instant }}, {{ zone }}) {%- endmacro %}
{% macro sqlserver__dcg_sql_wall_clock(instant, zone) -%} cast({{ instant }} at time zone {{ zone }} as datetime2(6)) {%- endmacro %}
{% macro fabric__dcg_sql_wall_clock(instant, zone) -%} cast({{ instant }} at time zone {{ zone }} as datetime2(6)) {%- endmacro %}

{% macro dcg_sql_literal(text) -%} {{ return(adapter.dispatch('dcg_sql_literal')(text)) }} {%- endmacro %}
{% macro default__dcg_sql_literal(text) -%} '{{ text | replace("'", "''") }}' {%- endmacro %}
{% macro snowflake__dcg_sql_literal(text) -%} '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') }}' {%- endmacro %}
{% macro bigquery__dcg_sql_literal(text) -%} '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') }}' {%- endmacro %}
{% macro databricks__dcg_sql_literal(text) -%} '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') }}' {%- endmacro %}
{% macro spark__dcg_sql_literal(text) -%} '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') }}' {%- endmacro %}
{% macro redshift__dcg_sql_literal(text) -%} '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') }}' {%- endmacro %}
{% macro clickhouse__dcg_sql_literal(text) -%} '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') }}' {%- endmacro %}
{% macro sqlserver__dcg_sql_literal(text) -%} N'{{ text | replace("'", "''") }}' {%- endmacro %}
{% macro fabric__dcg_sql_literal(text) -%} N'{{ text | replace("'", "''") }}' {%- endmacro %}

{% macro dcg_sql_boolean(truth) -%} {{ return(adapter.dispatch('dcg_sql_boolean')(truth)) }} {%- endmacro %}
{% macro default__dcg_sql_boolean(truth) -%} {{ 'true' if truth else 'false' }} {%- endmacro %}
{% macro databricks__dcg_sql_boolean(truth) -%} {{ 'true' if truth else 'false' }} {%- endmacro %}
{% macro redshift__dcg_sql_boolean(truth) -%} {{ 'true' if truth else 'false' }} {%- endmacro %}
{% macro sqlserver__dcg_sql_boolean(truth) -%} {{ '1' if truth else '0' }} {%- endmacro %}
{% macro fabric__dcg_sql_boolean(truth) -%} {{ '1' if truth else '0' }} {%- endmacro %}
