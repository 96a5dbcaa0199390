_target_: gated_encoder.GatedEncoder
width: 32
