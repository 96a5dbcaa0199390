# The 150 intents, without the queries that are out of scope.
name: clinc150
title: CLINC150
provider: simloss.data.text
inputs: [table]
credit: Larson et al. (2019), CC BY 3.0.
extractor: sentence-transformers/all-MiniLM-L6-v2
expect: {rows: 22500}
files:
  - path: text/clinc150/data_full.json
    sha256: 36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0
    sources:
      - url: https://raw.githubusercontent.com/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json
