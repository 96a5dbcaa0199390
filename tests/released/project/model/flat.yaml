_target_: own_parts.Flat
inputs: image
image_size: 8
tasks: [classification]
width: 16
training: {epochs: 2, batch_size: 8, optimizer: adam, lr: 0.01}
small: {width: 4}
