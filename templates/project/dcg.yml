# Settings for dbt-contracts-gen. Each one is optional.
contracts: << contracts >>
<% if adapter %>
adapter: << adapter >>
<% else %>
# adapter: snowflake
<% endif %>

# The dbt release whose syntax to write. Default: the one that was written for last.
# dbt_version: "1.11"
