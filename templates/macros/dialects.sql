{# Written by dbt-contracts-gen, which replaces this file. Each warehouse's way to say a few things. #}
