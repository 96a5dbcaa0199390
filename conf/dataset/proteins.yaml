name: proteins
title: PROTEINS
provider: simloss.data.graphs
inputs: [graph]
credit: >-
  Borgwardt et al. 2005; Dobson and Doig 2003; TUDataset collection (Morris et al. 2020). No
  licence stated.
tu_name: PROTEINS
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
  structure_sha256: 19696437cad3774d468f4d10cadfb07ecb92d5dd249ac127646f2aec0b56f2a8
  copy:
    path: graphs/PROTEINS.tar.gz
    sha256: f534fedc34ee3f36e03f7234bd5bbfb89a7145763fc3144ad1b9f60c51760811
  official:
    - path: graphs/PROTEINS.zip
      sources:
        - url: https://www.chrsmrrs.com/graphkerneldatasets/PROTEINS.zip
