# Beam width, on one trained copy of the paper's model that is small enough for a CPU.
# For the printed model, use `preset: paper` and remove `settings`.
preset: paper-narrow
settings: {width: 64, feedforward: 128, encoder_layers: 1, decoder_layers: 1, epochs: 10, learning_rate: 0.008, dropout: 0}
early_stopping: false
space:
  beam_width: [6, 10, 20, 40]  # a search for five sets never keeps fewer than six beams
