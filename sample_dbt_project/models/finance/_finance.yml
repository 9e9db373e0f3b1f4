version: 2

groups:
  - name: finance
    owner:
      name: Finance
      email: finance@example.com

models:
  - name: monthly_claims_paid
    description: What we paid out, by month of service and plan.
    config:
      group: finance

exposures:
  - name: loss_ratio_dashboard
    label: Loss ratio
    type: dashboard
    owner:
      name: Finance
      email: finance@example.com
    depends_on:
      - ref('monthly_claims_paid')
