name: imdb_binary
title: IMDB-BINARY
provider: simloss.data.graphs
inputs: [graph]
credit: >-
  Yanardag and Vishwanathan 2015; TUDataset collection (Morris et al. 2020). No licence stated.
tu_name: IMDB-BINARY
node_features: degree  # inferred: the set has none, and the paper does not say
merge_nodes: true
graph2vec:  # inferred: karateclub's defaults, since the paper gives none for this set
  backend: gensim
  dimensions: 128
  wl_iterations: 2
  epochs: 10
  min_count: 5
  seed: 42
files:
  structure_sha256: b6ed6dde3d5bc7feffdf2a371d0688cc2b9be3ab27f12d916f06346e3ef7120c
  copy:
    path: graphs/IMDB-BINARY.tar.gz
    sha256: 4492c3a5db580603c1d739241e6eaac842eaaf4737847702d5ed1ad6b84ba44b
  official:
    - path: graphs/IMDB-BINARY.zip
      sources:
        - url: https://www.chrsmrrs.com/graphkerneldatasets/IMDB-BINARY.zip
