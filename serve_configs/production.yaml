# The registry's champion, followed as it moves, on as many of the head's cores as the load needs:
#   serve run serve_configs/production.yaml
# The replicas share the port, since Serve's proxy costs several times as much as the answer to one target.
proxy_location: Disabled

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
        graceful_shutdown_timeout_s: 120  # for a long request to a replica that is no longer needed
        ray_actor_options:
          num_cpus: 1
          resources: {"node:__internal_head__": 0.001}  # nothing would lead a request to another machine
        autoscaling_config:
          min_replicas: 1
          max_replicas: 8
          target_ongoing_requests: 16
          upscale_delay_s: 15
          downscale_delay_s: 300
          policy:
            policy_function: precursa.serving.scaling:policy
