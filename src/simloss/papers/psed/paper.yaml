# published.csv has Tables 1 to 3, 6 to 10, 12 and 13 as printed, slips included. datasets.csv is
# Table 4, where `misnamed` is our inference. quoted.csv is Table 11.
name: PSED
title: The pure square Euclidean distance (Wang et al., ICML 2025)
year: 2025
protocol: psed_paper
main_tables: [1, 2, 6, 7, 12]
studies: [psed_properties, psed_bound]
exhibits: simloss.papers.psed.tables.exhibits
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
  - &both_couplings
    - *losses
    - {loss: ce_psed, variant: loss.coupling=joint, label: CE-PSED joint, control: true}
  - &all
    model: mlp3
    datasets: [*tabular, *images]
    losses: *both_couplings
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
      - &joint CE-PSED is Algorithm 1 as printed, where PSED alone trains the encoder. CE-PSED joint
        trains the whole network on CE + PSED; it is set beside the paper's columns and not ranked.
      - The paper's ± values look like variances, which is our inference; ours are standard
        deviations.
    experiments: [psed_table1]
    command: make reproduce-table1
  2:
    <<: *all
    title: Image data, 3 layers
    datasets: *images
    views: {scores: "", published: "", tsne: Figures 7 and 14 to 17, samples: Figure 8}
    notes: [*joint]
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
  4: {<<: *all, title: The data sets, losses: *losses, views: [datasets]}
  psed_mlp3: {<<: *all, title: "Learning curves, 3 layers", views: {curves: Figures 6 and 11}}
  6:
    <<: *deep
    title: All data, 5 layers
    model: mlp5
    views: {scores: "", published: "", ranks: Figure 9, curves: Figure 12}
    notes: [*joint]
  7:
    <<: *deep
    title: All data, 8 layers
    model: mlp8
    views: {scores: "", published: "", ranks: Figure 10, curves: Figure 13}
    notes: [*joint]
  collapse_psed_paper:
    <<: *collapse
    datasets: [*tabular, *images]
    losses: *both_couplings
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
    losses: *losses
    metrics: [seconds]
    views: [published]
    notes:
      - A run's splits and candidates train together as one stack, and the stack's time is shared
        equally among its networks. On a CPU it is CPU time, where the run recorded that.
        We infer that the paper timed one network on one split.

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
    otherwise: PSED does not beat cross-entropy in our runs
    table: [1, 2]
    loss: ce_psed
    beats: ce
    metric: accuracy
    rule: CE-PSED's accuracy minus CE's at 3 layers, averaged over data sets. It does not hold if
      the interval ends below 0.01, and otherwise holds if it lies above 0. CE is ordinary end-to-end
      training under both protocols. Under fair, only the cosine kernel was tried.
  - text: PSED prevents collapse at depth
    otherwise: PSED does not prevent the collapse of deep networks in our runs
    judge: simloss.papers.psed.claims.prevents_collapse
    rule: The F-measure that CE loses from 3 to 8 layers minus what CE-PSED loses. By the rule for
      beating CE, both this and CE-PSED's lead at 8 layers must hold.
  - text: PSED costs little time
    judge: simloss.papers.psed.claims.costs_little
    rule: CE-PSED's time over CE's on one machine at 3 layers, as a geometric mean over data sets.
      Little is under 2 times; the paper's own table gives 1.83.

# The list and the rule were fixed before any of these runs. Two things were known: that the joint
# coupling is nearer to Table 1 than the detached one, on odd and even rows alike, and that at
# 8 layers the published CE is near a frozen encoder.
readings:
  table: 1
  rows: odd
  columns: [CE, CE-PSED]
  splits: 3
  tie: 0.002
  check: [1, 2, 6, 7]
  points:
    coupling:
      passage: Algorithm 1 updates the encoder by PSED and the head by CE, one after the other. Section
        6 has back-propagation lower the prediction error, which also fits training on their sum.
      losses: [ce_sed, ce_inform, ce_psed]
      options: {detached: {}, joint: {loss.coupling: joint}}
    kernel:
      passage: Eq. 25 takes the plain inner product, under which PSED has no lower bound. Theorem 5.2
        assumes the RBF kernel, and the distances of Tables 8 to 10 fit similarities between 0 and
        1. Informativeness needs a unit diagonal, so it keeps the cosine.
      losses: [ce_sed, ce_psed]
      options: {cosine: {}, linear: {loss.kernel: linear}, RBF: {loss.kernel: rbf}}
    baseline:
      passage: Section 7 compares the losses at the representation layer, and does not say how CE
        reaches it. Algorithm 1 without its line 4 never updates the encoder.
      losses: [ce]
      options: {end to end: {}, frozen: {loss: ce_frozen}}
    width:
      passage: Section 11.0.1 says that the hidden layers were set for each data set, and gives no
        sizes. Our default is our own tuning on validation data.
      options: {tuned: {}, 256: {model.width: 256}}
    inputs:
      passage: Section 11.0.1 describes the splits and says nothing of scaling the features.
      options: {standardised: {}, raw: {protocol.standardise: false}}
