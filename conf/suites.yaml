# The papers' data sets and losses, for experiments. Each list stands in its paper's paper.yaml.
suites:
  psed_tables: ${simloss.suite:psed,psed_tables}
  psed_images: ${simloss.suite:psed,psed_images}
  psed_losses: ${simloss.suite:psed,psed_losses}
  gl_classification: ${simloss.suite:gl,gl_classification}
  gl_svr: ${simloss.suite:gl,gl_svr}
  gl_regression: ${simloss.suite:gl,gl_regression}
  gl_graphs: ${simloss.suite:gl,gl_graphs}
  gl_losses: ${simloss.suite:gl,gl_losses}
