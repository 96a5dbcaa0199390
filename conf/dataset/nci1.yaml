name: nci1
title: NCI1
provider: simloss.data.graphs
inputs: [graph]
credit: >-
  Wale and Karypis 2006; Shervashidze et al. 2011; TUDataset collection (Morris et al. 2020). No
  licence stated.
tu_name: NCI1
node_features: labels
merge_nodes: true
graph2vec:  # inferred: karateclub's defaults, since the paper gives none for this set
  backend: gensim
  dimensions: 128
  wl_iterations: 2
  epochs: 10
  min_count: 5
  seed: 42
files:
  structure_sha256: 47272a647ad3fe9dc14f4e1f74ef0a813b38af76d26cf298b1939551fffd1a5f
  copy:
    path: graphs/NCI1.tar.gz
    sha256: f6f13a42bcf7b710ea2c86c256b4217510fa0f6793b4fa55c225c024981060a0
  official:
    - path: graphs/NCI1.zip
      sources:
        - url: https://www.chrsmrrs.com/graphkerneldatasets/NCI1.zip
