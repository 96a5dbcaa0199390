_target_: torch.nn.CrossEntropyLoss
kind: logits
label: Mine
search: {label_smoothing: [0.0, 0.1]}
args: {weight: {_target_: torch.tensor, data: [1.0, 4.0]}}
