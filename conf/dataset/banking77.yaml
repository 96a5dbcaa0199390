name: banking77
title: Banking77
provider: simloss.data.text
inputs: [table]
credit: Casanueva et al. (2020), CC BY 4.0.
extractor: sentence-transformers/all-MiniLM-L6-v2
expect: {rows: 13083}
files:
  - path: text/banking77/train.csv
    sha256: b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
    sources:
      - url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/train.csv
  - path: text/banking77/test.csv
    sha256: d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
    sources:
      - url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/test.csv
