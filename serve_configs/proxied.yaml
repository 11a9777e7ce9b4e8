# The champion on every machine of a cluster, behind Serve's proxy:  serve run serve_configs/proxied.yaml
# The proxy costs more than the answer to one target, so send many targets a request.
proxy_location: EveryNode

http_options:
  host: 127.0.0.1  # any other address needs PRECURSA_TOKEN
  port: 8000

applications:
  - name: precursa
    import_path: precursa.serving.deployment:build
    args:
      model: models:/precursa@champion
    deployments:
      - name: Planner
        ray_actor_options:
          num_cpus: 1
        autoscaling_config:
          min_replicas: 1
          max_replicas: 8
          target_ongoing_requests: 16
          upscale_delay_s: 15
          downscale_delay_s: 300
