version: 2

groups:
  - name: ml
    owner:
      name: Machine Learning
      email: ml@example.com

models:
  - name: member_risk_features
    description: One row a member, for the risk score.
    config:
      group: ml

exposures:
  - name: risk_feature_job
    label: Risk score feature job
    type: ml
    owner:
      name: Machine Learning
      email: ml@example.com
    depends_on:
      - ref('member_risk_features')
