# Any set of the TU collection by name, or a folder of your own in its format: see docs/your-data.md.
name: ???  # such as MUTAG; the files are <name>_A.txt, <name>_graph_indicator.txt, ...
title: TU graphs
provider: simloss.data.graphs
inputs: [graph]
credit: TUDataset collection (Morris et al. 2020); each set's README names its makers.
path: null  # a folder to read instead of downloading
node_features: auto  # auto, labels, attributes, both, degree or constant
task: null  # classification or regression; null classifies where there are graph labels
target: null  # the column, from 0, where a graph has several targets
merge_nodes: true  # in the built-in GIN, nodes that a layer cannot tell apart share a row
graph2vec:
  backend: gensim
  dimensions: 128
  wl_iterations: 2
  epochs: 10
  min_count: 5  # rarer subtrees are left out; lower it for a handful of graphs
  seed: 42
files:
  copy:
    path: "graphs/{name}.tar.gz"
  official:
    - path: "graphs/{name}.zip"
      sources:
        - url: "https://www.chrsmrrs.com/graphkerneldatasets/{name}.zip"
