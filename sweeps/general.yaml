# The main settings of the default preset: 24 trained models, each decoded in 6 ways.
preset: default
samples: 24
space:
  vocabulary_size: {choice: [150, 500, null]}  # K; null keeps every reagent
  neighbours: {choice: [0, 8, 32, 64]}  # L
  width: {choice: [64, 96, 128]}
  epochs: {choice: [12, 20, 32]}
  batch_size: {choice: [64, 128, 256]}
  learning_rate: {loguniform: [0.001, 0.008]}
  weight_decay: {loguniform: [0.05, 1.5]}
  dropout: {uniform: [0.0, 0.25]}
  beam_width: [6, 10]
  length_penalty: [0.0, 0.5, 1.0]
