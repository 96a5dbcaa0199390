# simloss reproduce centre --config-dir examples/own_loss
# No such paper exists: the numbers in published.csv are made up, to show both outcomes.
name: Centre
title: A made-up paper on the centre loss
protocol: centre_paper
tables:
  1:
    title: Three small tables
    model: mlp3
    datasets: [wine_quality, yeast, abalone]
    losses: [ce, centre]
    metrics: [accuracy]
claims:
  - {text: The centre loss beats CE, table: 1, loss: centre, beats: ce, metric: accuracy}
