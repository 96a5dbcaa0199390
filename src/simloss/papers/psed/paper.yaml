# published.csv has Tables 1 to 3, 6 to 10, 12 and 13 as printed, slips included. datasets.csv is
# Table 4, where `misnamed` is our inference. quoted.csv is Table 11.
name: PSED
title: The pure square Euclidean distance (Wang et al., ICML 2025)
year: 2025
protocol: psed_paper
studies: [psed_properties, psed_bound]
exhibits: simloss.papers.psed.theory.exhibits
findings: simloss.papers.psed.claims.findings
views:
  datasets: simloss.papers.psed.tables.datasets_table
  quoted: simloss.papers.psed.tables.quoted_table
  depth: simloss.papers.psed.figures.depth_pictures

suites:
  psed_tables: &tabular [wine_quality, blood, pima, tic_tac_toe, oocytes, qsar, yeast, semeion,
    steel, cardiotocography, ozone, waveform, thyroid_test, thyroid_train, abalone, page_blocks,
    ringnorm, mushroom, nursery, adult]
  psed_images: &images [mpeg7, mnist, pendigits, caltech101, imagenet10]
  psed_losses: &losses [ce, ce_sed, ce_inform, ce_psed]

shared:
  - &all
    model: mlp3
    datasets: [*tabular, *images]
    losses: *losses
    metrics: [accuracy, f_measure]
    champion: ce_psed
    command: make reproduce-psed
  - &deep {<<: *all, experiments: [psed_depth], command: make reproduce-depth}
  - &distances
    metrics: [d_ed, d_ie]
    champion: ""
    views: [scores, published]
    experiments: []
    notes:
      - d_ED is the Frobenius distance between the test split's similarity matrix and YY'. The
        paper's Eq. 88 for d_IE is negative; our reading of it is an inference, and mostly reflects
        class sizes. Lower is better for both.
  - &audit
    protocol: fair
    datasets: *tabular
    metrics: [accuracy, balanced_accuracy]
    experiments: [audit]
    command: make audit
    views: [intervals, ranks, scores, gains]
    losses:
      - *losses
      - {loss: ce_psed, protocol: psed_paper, label: Algorithm 1, control: true}
      - {loss: ce_frozen, protocol: psed_paper, label: Frozen encoder, control: true}
      - {loss: ce, prefix: majority_, label: Majority class, control: true}
    notes:
      - Algorithm 1 is CE-PSED under psed_paper. The frozen encoder is the same with no similarity
        loss, so its encoder keeps its random weights. They and the majority class are set beside
        the comparison, and take no part in its ranks or verdicts.
  - &collapse
    title: Collapse by depth
    losses: *losses
    metrics: [effective_rank]
    views: [depth, scores]
    notes:
      - The effective rank of the test split's embeddings. A low rank alone is no failure, since
        k classes can be told apart in k - 1 dimensions.

tables:
  1:
    <<: *all
    title: Tabular data, 3 layers
    datasets: *tabular
    views: {scores: "", published: "", ranks: Figure 4, wins: Figure 5}
    notes:
      - The paper's ± values look like variances, which is our inference; ours are standard
        deviations.
    experiments: [psed_table1]
    command: make reproduce-table1
  2:
    <<: *all
    title: Image data, 3 layers
    datasets: *images
    views: {scores: "", published: "", tsne: Figures 7 and 14 to 17, samples: Figure 8}
    experiments: [psed_table2]
    command: make reproduce-table2
  3:
    <<: *all
    title: Yeast by depth
    datasets: [yeast]
    rows: [{label: 3 layers}, {model: mlp5, label: 5 layers}, {model: mlp8, label: 8 layers}]
    metrics: [f_measure]
    views: [scores, published]
    notes: ["For CE-PSED at 8 layers the paper prints 0.4116 here and 0.3900 in its Table 7."]
  4: {<<: *all, title: The data sets, views: [datasets]}
  psed_mlp3: {<<: *all, title: "Learning curves, 3 layers", views: {curves: Figures 6 and 11}}
  6:
    <<: *deep
    title: All data, 5 layers
    model: mlp5
    views: {scores: "", published: "", ranks: Figure 9, curves: Figure 12}
  7:
    <<: *deep
    title: All data, 8 layers
    model: mlp8
    views: {scores: "", published: "", ranks: Figure 10, curves: Figure 13}
  collapse_psed_paper:
    <<: *collapse
    datasets: [*tabular, *images]
    blocks: {mlp3: 3 layers, mlp5: 5 layers, mlp8: 8 layers}
    command: make reproduce-psed
  8: {<<: [*distances, *all], title: "Distances, 3 layers"}
  9: {<<: [*distances, *deep], model: mlp5, title: "Distances, 5 layers"}
  10: {<<: [*distances, *deep], model: mlp8, title: "Distances, 8 layers"}
  11:
    <<: *all
    title: CE-PSED beside the baselines that the paper quotes
    datasets: *images
    losses: [ce_psed]
    metrics: [accuracy]
    views: [quoted]
    published_in: [2]
    experiments: [psed_table2]
    command: make reproduce-table2
  12:
    <<: *all
    title: ConvNeXt and ViT
    datasets: *images
    rows: [{model: convnext, label: ConvNeXt}, {model: vit, label: ViT}]
    losses: [ce, ce_psed]
    views: [scores, published]
    experiments: [psed_table12]
    command: make reproduce-table12
  13:
    <<: *all
    title: Run time
    metrics: [seconds]
    views: [published]
    notes:
      - A run's splits and candidates train together as one stack, and the stack's time is shared
        equally among its networks. We infer that the paper timed one network on one split.

  audit_mlp3: {<<: *audit, model: mlp3, title: "Similarity losses, 3 layers"}
  audit_mlp8: {<<: *audit, model: mlp8, title: "Similarity losses, 8 layers"}
  collapse_fair:
    <<: *collapse
    protocol: fair
    datasets: *tabular
    blocks: {mlp3: 3 layers, mlp8: 8 layers}
    command: make audit

claims:
  - text: PSED beats CE
    table: [1, 2]
    loss: ce_psed
    beats: ce
    metric: accuracy
    rule: CE-PSED's accuracy minus CE's at 3 layers, averaged over data sets. It holds if the
      interval lies above 0, and does not hold if it ends below 0.01. CE is ordinary end-to-end
      training under both protocols. The cosine kernel is our inference; another may do better
      under the paper's protocol.
  - text: PSED prevents collapse at depth
    judge: simloss.papers.psed.claims.prevents_collapse
    rule: The F-measure that CE loses from 3 to 8 layers minus what CE-PSED loses. By the rule for
      beating CE, both this and CE-PSED's lead at 8 layers must hold.
  - text: PSED costs little time
    judge: simloss.papers.psed.claims.costs_little
    rule: CE-PSED's time over CE's on one machine at 3 layers, as a geometric mean over data sets.
      Little is under 2 times; the paper's own table gives 1.83.
