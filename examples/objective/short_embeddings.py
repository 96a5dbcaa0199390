from simloss.losses import Objective


class ShortEmbeddings(Objective):
    """Cross-entropy, plus a penalty on long embeddings in rows whose label seems unlikely."""

    def forward(self, batch):
        logits = batch.head(batch.embeddings)  # (..., n, classes)
        log_p = logits.log_softmax(-1).gather(-1, batch.targets[..., None])[..., 0]
        penalty = (1 - log_p.exp()) * batch.embeddings.square().mean(-1)
        return -log_p.mean(-1) + batch.knob * penalty.mean(-1)  # (...): one for each network
