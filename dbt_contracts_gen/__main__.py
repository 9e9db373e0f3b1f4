from dbt_contracts_gen.cli.main import main

main()
