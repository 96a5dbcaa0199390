# Khosla et al. (2020), added to cross-entropy. It searches the protocol's weights.
_target_: simloss.losses.supcon.SupConLoss
label: SupCon
temperature: 0.1
