# What the report says of each protocol: `summary` in its glossary, `flaw` under every table.
fair:
  summary: Every loss gets the same splits, initial weights and number of candidates. Settings and
    epoch are chosen on validation data, and the test data is scored once.
psed_paper:
  summary: The PSED paper's set-up as we infer it, flaws included. MLPs follow its Algorithm 1, with
    one setting for each data set, tuned for CE-PSED on rows that other splits test on. ViT and
    ConvNeXt train end to end and report their last epoch.
  flaw: "The paper's protocol as we infer it, flaws included: for MLPs one setting, tuned for
    CE-PSED, serves every loss."
  corrected_test: false  # the paper's t-test ignores that splits overlap
gl_paper:
  summary: "The GL paper's set-up, flaws included: settings are chosen on the test data, which
    favours the method with more candidates. For networks this is our inference."
  flaw: "The paper's protocol, flaws included: settings are chosen on the test data, and GL has more
    candidates than its baseline. For networks this is our inference."
  held_out: test
ma_paper:
  summary: Three seeds train on the whole training part with the authors' settings, and the last
    epoch is scored. A loss that fits the wrong labels late in training loses most by that.
