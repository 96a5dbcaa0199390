name: zinc
title: ZINC subset
provider: simloss.data.graphs
inputs: [graph]
credit: >-
  Irwin et al. 2012; Gomez-Bombarelli et al. 2018; subset by Dwivedi et al. 2020. Free to use;
  ZINC's terms restrict redistributing major portions.
tu_name: ZINC_12k
node_features: labels
parts:  # the benchmark's split, as [first, beyond the last]
  train: [0, 10000]
  validation: [10000, 11000]
  test: [11000, 12000]
merge_nodes: true
graph2vec:
  backend: gensim
  dimensions: 256
  wl_iterations: 2
  epochs: 10
  min_count: 5
  seed: 42
files:
  structure_sha256: 2cdecb2607a12efc9b9d3262bb93384d7fc6d8019dfcc1af75efb7f127e76319
  copy:
    path: graphs/ZINC_12k.tar.gz
    sha256: 4cbdd00c99df2b1fb8fe5c410c5f61fb72c838cbb426e1356832dfa3b5e246b4
  # The benchmark's own download is a pickle, so the subset is cut from the TU collection's text.
  official:
    - tu_name: ZINC_train
      path: graphs/ZINC_train.zip
      sources:
        - url: https://www.chrsmrrs.com/graphkerneldatasets/ZINC_train.zip
      index:
        path: graphs/ZINC_train.index
        sources:
          - url: https://raw.githubusercontent.com/graphdeeplearning/benchmarking-gnns/1068260d2d58cbe616d3d34de9a3c1fbf8332715/data/molecules/train.index
    - tu_name: ZINC_val
      path: graphs/ZINC_val.zip
      sources:
        - url: https://www.chrsmrrs.com/graphkerneldatasets/ZINC_val.zip
      index:
        path: graphs/ZINC_val.index
        sources:
          - url: https://raw.githubusercontent.com/graphdeeplearning/benchmarking-gnns/7125b402b4f386e1897549cebf76fcab32738e21/data/molecules/val.index
    - tu_name: ZINC_test
      path: graphs/ZINC_test.zip
      sources:
        - url: https://www.chrsmrrs.com/graphkerneldatasets/ZINC_test.zip
      index:
        path: graphs/ZINC_test.index
        sources:
          - url: https://raw.githubusercontent.com/graphdeeplearning/benchmarking-gnns/7125b402b4f386e1897549cebf76fcab32738e21/data/molecules/test.index
