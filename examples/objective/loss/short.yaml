_target_: short_embeddings.ShortEmbeddings
kind: objective
needs_features: false
knob: strength
strength: [0.01, 0.1, 1.0]
