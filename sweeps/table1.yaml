# The paper's Table 1, on a copy of its model that is small enough for a CPU.
# For the printed model, use `preset: paper` and remove `settings`.
preset: paper-narrow
settings: {width: 64, feedforward: 128, encoder_layers: 1, decoder_layers: 1, epochs: 10, learning_rate: 0.008, dropout: 0}
early_stopping: false  # every row of the table is wanted
space:
  vocabulary_size: [50, 100, 150, 200, 300, 500, null]
