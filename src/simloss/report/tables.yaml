# Every table of the report, in the order of the page. docs/report.md explains the keys.
shared:
  - &tabular [wine_quality, blood, pima, tic_tac_toe, oocytes, qsar, yeast, semeion, steel,
      cardiotocography, ozone, waveform, thyroid_test, thyroid_train, abalone, page_blocks,
      ringnorm, mushroom, nursery, adult]
  - &images [mpeg7, mnist, pendigits, caltech101, imagenet10]
  - &svm_sets [sonar, haberman, heart, iono, breast, wdbc, german]
  - &regression_sets [wine_qt, wine_red, wine_white, parkinsons]
  - &graph_sets [proteins, imdb_binary, nci1]
  - &psed_losses [{loss: ce, baseline: true}, {loss: ce_sed}, {loss: ce_inform}, {loss: ce_psed}]
  - &gl_losses [{loss: gl_i}, {loss: gl_g}, {loss: gl_q}, {loss: gl_m}]
  - &ce_and_gl [{loss: ce, baseline: true}, *gl_losses]
  - &mse_and_gl [{loss: mse, baseline: true}, *gl_losses]
  - &svm_methods
    - {model: l1r, loss: standard}
    - {model: l2r, loss: standard}
    - {model: mkl, loss: standard, incomparable: the paper names no MKL algorithm}
    - {loss: standard, baseline: true}
    - *gl_losses
  - &batches
    - {variant: trainer.batch_size=16, label: batch 16}
    - {variant: trainer.batch_size=32, label: batch 32}
    - {label: batch 64}
    - {variant: trainer.batch_size=128, label: batch 128}
  - &variances The paper's ± values look like variances, which is our inference; ours are
    standard deviations.
  - &psed
    part: psed
    protocol: psed_paper
    model: mlp3
    datasets: [*tabular, *images]
    columns: *psed_losses
    metrics: [accuracy, f_measure]
    dots: ce_psed
    command: make reproduce-psed
  - &distances
    <<: *psed
    metrics: [d_ed, d_ie]
    dots: ""
    views: {scores: "", published: ""}
    notes:
      - d_ED is the Frobenius distance between the test split's similarity matrix and YY'. The
        paper's Eq. 88 for d_IE is negative; our reading of it is an inference, and mostly reflects
        class sizes. Lower is better for both.
  - &audit
    part: audit
    protocol: fair
    datasets: *tabular
    metrics: [accuracy, balanced_accuracy]
    experiments: [audit]
    command: make audit
    views: {intervals: "", ranks: "", scores: "", gains: ""}
    columns:
      - *psed_losses
      - {loss: ce_psed, protocol: psed_paper, label: Algorithm 1, aside: true}
      - {loss: ce_frozen, protocol: psed_paper, label: Frozen encoder, aside: true}
      - {loss: ce, prefix: majority_, label: Majority class, aside: true}
    notes:
      - Algorithm 1 is CE-PSED under psed_paper. The frozen encoder is the same with no similarity
        loss, so its encoder keeps its random weights. They and the majority class are set beside
        the comparison, and take no part in its ranks or verdicts.
  - &gl_fair {part: audit, protocol: fair, views: {scores: "", gains: "", listing: ""}}
  - &gl {part: gl, protocol: gl_paper, views: {listing: ""}}
  - &svm {model: svc, columns: *svm_methods, metrics: [f1], experiments: [gl_svm, gl_svm_fair],
      command: make reproduce-gl-svm}
  - &svr {model: svr, datasets: [wine_qt, wine_red], metrics: [mse],
      columns: [{loss: standard, baseline: true}, *gl_losses], experiments: [gl_svm, gl_svm_fair],
      command: make reproduce-gl-svm}
  - &shallow {model: mlp_shallow, columns: *mse_and_gl, metrics: [mse], method: NN,
      experiments: [gl_regression], command: make reproduce-gl-regression}
  - &gin {model: gin, columns: *ce_and_gl, metrics: [accuracy], method: GNN,
      experiments: [gl_graphs], command: make reproduce-gl-graphs}
  - &zinc {<<: *gin, datasets: [zinc], columns: *mse_and_gl, metrics: [mse]}
  - &cnn {columns: *ce_and_gl, metrics: [accuracy], method: CNN, experiments: [gl_images],
      command: make reproduce-gl-images}

tables:
  audit_mlp3: {<<: *audit, model: mlp3, title: "Similarity losses, 3 layers"}
  audit_mlp8: {<<: *audit, model: mlp8, title: "Similarity losses, 8 layers"}
  collapse_fair: &collapse
    part: audit
    title: Collapse by depth
    protocol: fair
    datasets: *tabular
    columns: *psed_losses
    blocks: [{model: mlp3, label: 3 layers}, {model: mlp8, label: 8 layers}]
    metrics: [effective_rank]
    views: {depth: "", scores: ""}
    command: make audit
    notes:
      - The effective rank of the test split's embeddings. A low rank alone is no failure, since
        k classes can be told apart in k - 1 dimensions.
  gl_svm_fair:
    <<: [*svm, *gl_fair]
    title: GL SVMs
    datasets: *svm_sets
    views: {scores: "", gains: "", bars: "", ranks: "", listing: ""}
  gl_svr_fair: {<<: [*svr, *gl_fair], title: GLSVR and SVR}
  gl_regression_fair:
    {<<: [*shallow, *gl_fair], title: GL regression networks,
      datasets: *regression_sets, command: simloss run experiment=gl_regression protocol=fair}
  gl_graphs_fair:
    {<<: [*gin, *gl_fair], title: GL graph classifiers, datasets: *graph_sets,
      command: simloss run experiment=gl_graphs protocol=fair}
  gl_zinc_fair:
    {<<: [*zinc, *gl_fair], title: GL graph regression,
      command: simloss run experiment=gl_graphs protocol=fair}

  psed_table1:
    <<: *psed
    number: 1
    title: Tabular data, 3 layers
    datasets: *tabular
    views: {scores: "", published: "", ranks: Figure 4, wins: Figure 5}
    notes: [*variances]
    experiments: [psed_table1]
    command: make reproduce-table1
  psed_table2:
    <<: *psed
    number: 2
    title: Image data, 3 layers
    datasets: *images
    views: {scores: "", published: "", tsne: Figures 7 and 14 to 17, samples: Figure 8}
    experiments: [psed_table2]
    command: make reproduce-table2
  psed_table3:
    <<: *psed
    number: 3
    title: Yeast by depth
    datasets: [yeast]
    rows: [{label: 3 layers}, {model: mlp5, label: 5 layers}, {model: mlp8, label: 8 layers}]
    metrics: [f_measure]
    views: {scores: "", published: ""}
    notes: ["For CE-PSED at 8 layers the paper prints 0.4116 here and 0.3900 in its Table 7."]
  psed_table4: {<<: *psed, number: 4, title: The data sets, views: {datasets: ""}}
  psed_mlp3: {<<: *psed, title: "Learning curves, 3 layers", views: {curves: Figures 6 and 11}}
  psed_table6:
    <<: *psed
    number: 6
    title: All data, 5 layers
    model: mlp5
    views: {scores: "", published: "", ranks: Figure 9, curves: Figure 12}
    experiments: [psed_depth]
    command: make reproduce-depth
  psed_table7:
    <<: *psed
    number: 7
    title: All data, 8 layers
    model: mlp8
    views: {scores: "", published: "", ranks: Figure 10, curves: Figure 13}
    experiments: [psed_depth]
    command: make reproduce-depth
  collapse_psed_paper:
    <<: *collapse
    part: psed
    protocol: psed_paper
    datasets: [*tabular, *images]
    blocks:
      [{model: mlp3, label: 3 layers}, {model: mlp5, label: 5 layers},
        {model: mlp8, label: 8 layers}]
    command: make reproduce-psed
  psed_table8: {<<: *distances, number: 8, title: "Distances, 3 layers"}
  psed_table9:
    {<<: *distances, number: 9, model: mlp5, title: "Distances, 5 layers",
      command: make reproduce-depth}
  psed_table10:
    {<<: *distances, number: 10, model: mlp8, title: "Distances, 8 layers",
      command: make reproduce-depth}
  psed_table11:
    <<: *psed
    number: 11
    title: CE-PSED beside the baselines that the paper quotes
    datasets: *images
    columns: [{loss: ce_psed}]
    metrics: [accuracy]
    views: {quoted: ""}
    experiments: [psed_table2]
    command: make reproduce-table2
  psed_table12:
    <<: *psed
    number: 12
    title: ConvNeXt and ViT
    datasets: *images
    rows: [{model: convnext, label: ConvNeXt}, {model: vit, label: ViT}]
    columns: [{loss: ce, baseline: true}, {loss: ce_psed}]
    views: {scores: "", published: ""}
    experiments: [psed_table12]
    command: make reproduce-table12
  psed_table13:
    <<: *psed
    number: 13
    title: Run time
    metrics: [seconds]
    dots: ""
    views: {published: ""}
    notes:
      - A run's splits and candidates train together as one stack, and the stack's time is shared
        equally among its networks. We infer that the paper timed one network on one split.

  gl_svm:
    <<: [*svm, *gl]
    title: GL SVMs
    datasets: *svm_sets
    views: {scores: "", gains: "", bars: Chart, ranks: ""}
  gl_table3: {<<: [*svm, *gl], number: 3, title: Sonar, datasets: [sonar]}
  gl_table4: {<<: [*svm, *gl], number: 4, title: Haberman, datasets: [haberman]}
  gl_table5: {<<: [*svm, *gl], number: 5, title: Heart, datasets: [heart]}
  gl_table6: {<<: [*svm, *gl], number: 6, title: Iono, datasets: [iono]}
  gl_table7: {<<: [*svm, *gl], number: 7, title: Breast, datasets: [breast]}
  gl_table8: {<<: [*svm, *gl], number: 8, title: WDBC, datasets: [wdbc]}
  gl_table9: {<<: [*svm, *gl], number: 9, title: German, datasets: [german]}
  gl_solver:
    <<: [*svm, *gl]
    title: The paper's own solver
    datasets: [sonar, haberman]
    rows: [{label: solver=mm}, {variant: model.solver=paper, label: solver=paper}]
    columns: *gl_losses
    beside: [3, 4]
    experiments: [gl_svm_solver]
    command: simloss run experiment=gl_svm_solver
  gl_svr:
    <<: [*svr, *gl]
    title: GLSVR and SVR
    views: {listing: "", gains: ""}
    notes: [The paper derives GLSVR but prints no result for it.]
  gl_table10: {<<: [*shallow, *gl], number: 10, title: Wine, datasets: [wine_qt]}
  gl_table11: {<<: [*shallow, *gl], number: 11, title: Red wine, datasets: [wine_red]}
  gl_table12: {<<: [*shallow, *gl], number: 12, title: White wine, datasets: [wine_white]}
  gl_table13: {<<: [*shallow, *gl], number: 13, title: Parkinsons, datasets: [parkinsons]}
  gl_table14: {<<: [*gin, *gl], number: 14, title: PROTEINS, datasets: [proteins]}
  gl_table15: {<<: [*gin, *gl], number: 15, title: IMDB-BINARY, datasets: [imdb_binary]}
  gl_table16: {<<: [*gin, *gl], number: 16, title: NCI1, datasets: [nci1]}
  gl_table17: {<<: [*zinc, *gl], number: 17, title: ZINC}
  gl_table18:
    <<: [*cnn, *gl]
    number: 18
    title: Masks
    model: cnn_masks
    datasets: [masks]
    rows: *batches
    without: [loss.by_class]
  gl_table19:
    <<: [*cnn, *gl]
    number: 19
    title: Masks, with the loss split by class
    model: cnn_masks
    datasets: [masks]
    rows: *batches
    columns:
      - {loss: ce}
      - {loss: gl_i, variant: loss.by_class=true, baseline: true}
      - {loss: gl_g, variant: loss.by_class=true}
      - {loss: gl_q, variant: loss.by_class=true}
      - {loss: gl_m, variant: loss.by_class=true}
    notes: ["At S = I the split loss is twice the class-balanced CE, so CNN_I is the baseline."]
  gl_table21: {<<: [*cnn, *gl], number: 21, title: CIFAR-10, model: cnn_cifar, datasets: [cifar10]}
