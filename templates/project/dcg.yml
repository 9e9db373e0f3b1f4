# Settings for dbt-contracts-gen. Each one is optional.
contracts: << contracts >>
<% if adapter %>
adapter: << adapter >>
<% else %>
# adapter: snowflake
<% endif %>

# The dbt release whose syntax to write. Default: the one that was written for last.
# dbt_version: "1.11"

# If you enforce contracts on internal models just for their types, let a change to one pass
# as soon as its readers are repaired.
# check:
#   guard: published
