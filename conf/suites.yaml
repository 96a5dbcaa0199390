# The papers' data sets by name; glob(*) would take in a user's files too.
suites:
  psed_tables: [
    wine_quality, blood, pima, tic_tac_toe, oocytes, qsar, yeast, semeion, steel, cardiotocography,
    ozone, waveform, thyroid_test, thyroid_train, abalone, page_blocks, ringnorm, mushroom, nursery,
    adult,
  ]
  psed_images: [mpeg7, mnist, pendigits, caltech101, imagenet10]
  psed_losses: [ce, ce_sed, ce_inform, ce_psed]
  gl_classification: [sonar, haberman, heart, iono, breast, wdbc, german]
  gl_regression: [wine_qt, wine_red, wine_white, parkinsons]
  gl_graphs: [proteins, imdb_binary, nci1, zinc]
  gl_losses: [standard, gl_i, gl_g, gl_q, gl_m]
