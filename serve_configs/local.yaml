# The bundled model on this machine:  serve run serve_configs/local.yaml
# With no proxy, the one replica listens at http_options itself, which is several times faster.
proxy_location: Disabled

http_options:
  host: 127.0.0.1  # any other address needs PRECURSA_TOKEN
  port: 8000

applications:
  - name: precursa
    import_path: precursa.serving.deployment:build
    args:
      model: null  # or a bundle's folder, or a models:/ URI
