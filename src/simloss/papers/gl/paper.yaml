# "Convex Loss Functions for Support Vector Machines (SVMs) and Neural Networks".
# published.csv has Tables 3 to 19 and 21 as printed.
name: GL
title: The generalised loss (Portera, 2026)
year: 2026
protocol: gl_paper
studies: [psed_properties]
exhibits: simloss.papers.gl.convexity.exhibits
views:
  listing: simloss.papers.gl.listing.listing_table

suites:
  gl_classification: &svm_sets [sonar, haberman, heart, iono, breast, wdbc, german]
  gl_svr: &svr_sets [wine_qt, wine_red]
  gl_regression: &regression_sets [*svr_sets, wine_white, parkinsons]
  gl_graphs: [&graph_sets [proteins, imdb_binary, nci1], zinc]
  gl_losses: &losses [standard, &generalised [gl_i, gl_g, gl_q, gl_m]]

shared:
  - &batches
    - {variant: trainer.batch_size=16, label: batch 16}
    - {variant: trainer.batch_size=32, label: batch 32}
    - {label: batch 64}
    - {variant: trainer.batch_size=128, label: batch 128}
  - &fair {protocol: fair, views: [scores, gains, listing]}
  - &svm
    model: svc
    losses:
      - {model: l1r, loss: standard}
      - {model: l2r, loss: standard}
      - {model: mkl, loss: standard, incomparable: the paper names no MKL algorithm}
      - *losses
    metrics: [f1]
    views: [listing]
    experiments: [gl_svm, gl_svm_fair]
    command: make reproduce-gl-svm
  - &svr {<<: *svm, model: svr, datasets: *svr_sets, losses: *losses, metrics: [mse],
      title: GLSVR and SVR}
  - &shallow {model: mlp_shallow, losses: [mse, *generalised], metrics: [mse], views: [listing],
      method: NN, experiments: [gl_regression], command: make reproduce-gl-regression}
  - &gin {model: gin, losses: [ce, *generalised], metrics: [accuracy], views: [listing],
      method: GNN, experiments: [gl_graphs], command: make reproduce-gl-graphs}
  - &zinc {<<: *gin, datasets: [zinc], losses: [mse, *generalised], metrics: [mse]}
  - &cnn {<<: *gin, method: CNN, experiments: [gl_images], command: make reproduce-gl-images}
  - &masks {<<: *cnn, model: cnn_masks, datasets: [masks], rows: *batches}

tables:
  gl_svm:
    <<: *svm
    title: GL SVMs
    datasets: *svm_sets
    views: {scores: "", gains: "", bars: Chart, ranks: ""}
    published_in: [3, 4, 5, 6, 7, 8, 9]
  3: {<<: *svm, title: Sonar, datasets: [sonar]}
  4: {<<: *svm, title: Haberman, datasets: [haberman]}
  5: {<<: *svm, title: Heart, datasets: [heart]}
  6: {<<: *svm, title: Iono, datasets: [iono]}
  7: {<<: *svm, title: Breast, datasets: [breast]}
  8: {<<: *svm, title: WDBC, datasets: [wdbc]}
  9: {<<: *svm, title: German, datasets: [german]}
  gl_solver:
    <<: *svm
    title: The paper's own solver
    datasets: [sonar, haberman]
    rows: [{label: solver=mm}, {variant: model.solver=paper, label: solver=paper}]
    losses: *generalised
    published_in: [3, 4]
    experiments: [gl_svm_solver]
    command: simloss run experiment=gl_svm_solver
  gl_svr:
    <<: *svr
    views: [listing, gains]
    notes: [The paper derives GLSVR but prints no result for it.]
  10: {<<: *shallow, title: Wine, datasets: [wine_qt]}
  11: {<<: *shallow, title: Red wine, datasets: [wine_red]}
  12: {<<: *shallow, title: White wine, datasets: [wine_white]}
  13: {<<: *shallow, title: Parkinsons, datasets: [parkinsons]}
  14: {<<: *gin, title: PROTEINS, datasets: [proteins]}
  15: {<<: *gin, title: IMDB-BINARY, datasets: [imdb_binary]}
  16: {<<: *gin, title: NCI1, datasets: [nci1]}
  17: {<<: *zinc, title: ZINC}
  18: {<<: *masks, title: Masks, without: [loss.by_class]}
  19:
    <<: *masks
    title: Masks, with the loss split by class
    losses:
      - ce
      - {loss: gl_i, variant: loss.by_class=true, baseline: true}
      - {loss: gl_g, variant: loss.by_class=true}
      - {loss: gl_q, variant: loss.by_class=true}
      - {loss: gl_m, variant: loss.by_class=true}
    notes: ["At S = I the split loss is twice the class-balanced CE, so CNN_I is the baseline."]
  21: {<<: *cnn, title: CIFAR-10, model: cnn_cifar, datasets: [cifar10]}

  gl_svm_fair:
    <<: [*fair, *svm]
    title: GL SVMs
    datasets: *svm_sets
    views: [scores, gains, bars, ranks, listing]
  gl_svr_fair: {<<: [*fair, *svr]}
  gl_regression_fair:
    <<: [*fair, *shallow]
    title: GL regression networks
    datasets: *regression_sets
    command: simloss run experiment=gl_regression protocol=fair
  gl_graphs_fair:
    <<: [*fair, *gin]
    title: GL graph classifiers
    datasets: *graph_sets
    command: simloss run experiment=gl_graphs protocol=fair
  gl_zinc_fair:
    <<: [*fair, *zinc]
    title: GL graph regression
    command: simloss run experiment=gl_graphs protocol=fair

claims:
  - text: GL is convex
    otherwise: GL is not convex, as a counter-example shows
    judge: simloss.papers.gl.convexity.is_convex
    rule: One point above a chord refutes it, under any protocol.
  - text: GL is never worse than the standard loss
    judge: simloss.papers.gl.claims.never_worse
    rule: The worst comparison of G, Q or M with the standard loss. It holds if every interval
      starts above -0.01 (-1% for MSE), and does not hold if one is significantly worse after
      Holm's correction, and not equivalent.
  - text: GL gains up to 2% F1
    judge: simloss.papers.gl.claims.gains_in_f1
    rule: The mean gain of G, Q and M over the standard loss, averaged over data sets. It holds if
      that average's interval lies above 0 and the largest gain reaches 0.02. It holds only in its
      best case if the interval does not, but a gain of that size is significant after Holm's
      correction. It does not hold if every gain's interval ends below 0.02.
      The paper's protocol chooses its settings on the test data.
  - text: GL gains up to 1% MSE
    judge: simloss.papers.gl.claims.gains_in_mse
    rule: The mean gain of G, Q and M over the standard loss, averaged over data sets. It holds if
      that average's interval lies above 0 and the largest gain reaches 1%. It holds only in its
      best case if the interval does not, but a gain of that size is significant after Holm's
      correction. It does not hold if every gain's interval ends below 1%.
      The paper's protocol chooses its settings on the test data.

# Haberman is the one SVM table that differs, so it is searched and Sonar is held out. The paper's
# solver takes minutes on these two and hours on the others, so the options are not crossed. Its
# runs existed before this list; the other readings' did not.
readings:
  table: gl_svm
  rows: [haberman]
  columns: [SVC, GL_I, GL_G, GL_Q, GL_M]
  crossed: false
  tie: 0.002
  check: [3, 4]
  points:
    choice:
      passage: The paper selects the settings that do best "on each validation set" of a 5-fold
        cross-validation, and names no other held-out data.
      options:
        on each test fold: {}
        once for all test folds: {protocol.select_per: run}
        on inner folds: {protocol.select_on: validation, protocol.inner_folds: 5}
    solver:
      passage: Algorithms 1 and 2 solve a dual that takes the loss to be convex, which it is not.
        Majorise-minimise reaches a local minimum of the stated objective; they often stop short.
      losses: *generalised
      options: {majorise-minimise: {}, Algorithms 1 and 2: {model.solver: paper}}
    inputs:
      passage: The paper says nothing of scaling the features.
      options: {raw: {}, standardised: {protocol.standardise: true}}
